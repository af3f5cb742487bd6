// about: with --on-throw=trap, a reached throw stops the kernel
// expect: host=2,8,2654435770 device=2,trap,2654435770
// hdpp: --on-throw=trap
#pragma clang force_cuda_host_device begin
inline unsigned long long compute(unsigned seed) {
#ifdef __CUDA_ARCH__
  if (seed == 7) throw seed;
#endif
  return seed + 1ull;
}
#pragma clang force_cuda_host_device end
#include "probe.h"
