// about: a kernel reaches a static variable that is initialized at run time
// expect: rejected
#pragma clang force_cuda_host_device begin
inline unsigned long long compute(unsigned seed) {
  static unsigned first = seed; // error
  return first;
}
#pragma clang force_cuda_host_device end
#include "probe.h"
