// about: the error is at the user's call when the dropped call is in a system header
// expect: rejected
#include <algorithm>
struct Less { bool operator()(unsigned a, unsigned b) const { return a < b; } };
#pragma clang force_cuda_host_device begin
inline unsigned long long compute(unsigned seed) {
  return std::max(seed, 5u, Less()); // error
}
#pragma clang force_cuda_host_device end
#include "probe.h"
