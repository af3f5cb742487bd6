// about: forced code calls device-only functions, and the host calls a forced __device__ one
// expect: host=1,7,2654435769 device=2,8,2654435770
__device__ inline unsigned bump(unsigned x) { return x + 1; }
#pragma clang force_cuda_host_device begin
__device__ inline unsigned same(unsigned x) { return x; }
template <class T> T in_block(T x) { __syncthreads(); return bump(0) + x; }
template <class T> T outer(T x) { return in_block<unsigned>(x); }
template <int N> unsigned plus(unsigned x) { return x + N; }
template <> inline unsigned plus<0>(unsigned x) { return x; }
struct Fields { unsigned x; Fields(unsigned x); friend unsigned get(Fields f) { return f.x; } };
inline Fields::Fields(unsigned x) : x(x) {}
extern "C" inline unsigned for_c(unsigned x) { return get(Fields(x)); }
struct Step { unsigned operator()(unsigned x) const { return bump(outer(x)) - 1; } };
inline unsigned on_device(unsigned x) { return Step()(plus<0>(for_c(x))); }
inline unsigned unused(unsigned x) { return bump(x); }
inline unsigned long long compute(unsigned seed) {
#ifdef __CUDA_ARCH__
  return on_device(same(seed));
#else
  return same(seed);
#endif
}
#pragma clang force_cuda_host_device end
#include "probe.h"
