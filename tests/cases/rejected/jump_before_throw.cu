// about: a host call in front of a `throw` stays an error if a path from it gets past the `throw`
// expect: rejected
// hdpp: --on-throw=trap
bool forgiven(unsigned value);
#pragma clang force_cuda_host_device begin
inline unsigned long long compute(unsigned seed) {
  if (seed > 5) {
    if (forgiven(seed)) return 1; // error
    seed += 2;
    throw seed;
  }
  return seed;
}
#pragma clang force_cuda_host_device end
#include "probe.h"
