// Stands in for the toolkit's header where there is no toolkit. hdpp only reads it; nothing is compiled against it.
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((managed))
#define __grid_constant__ __attribute__((grid_constant))
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(n) __attribute__((aligned(n)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __cluster_dims__(...) __attribute__((cluster_dims(__VA_ARGS__)))
#define __maxnreg__(n) __attribute__((maxnreg(n)))

// The toolkit's header brings these in, and programs rely on it.
#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <cmath>
#include <cstdlib>
#include <new>
#include <utility>

struct uint3 { unsigned x, y, z; };
struct dim3 {
  unsigned x, y, z;
  __host__ __device__ constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;
extern const __device__ int warpSize;

// The toolkit declares these again for the device. A name that is missing here is only undecided, but these would be the host's.
#define __HDPP_BOTH __host__ __device__
#define __HDPP_UNARY(name) __HDPP_BOTH double name(double); __HDPP_BOTH float name##f(float);
#define __HDPP_BINARY(name) __HDPP_BOTH double name(double, double); __HDPP_BOTH float name##f(float, float);
#define __HDPP_OTHERS(T, f) \
  __HDPP_BOTH T fma##f(T, T, T); __HDPP_BOTH T nan##f(const char *); __HDPP_BOTH void sincos##f(T, T *, T *); \
  __HDPP_BOTH T frexp##f(T, int *); __HDPP_BOTH T modf##f(T, T *); __HDPP_BOTH T remquo##f(T, T, int *); \
  __HDPP_BOTH T ldexp##f(T, int); __HDPP_BOTH T scalbn##f(T, int); __HDPP_BOTH T scalbln##f(T, long); \
  __HDPP_BOTH T jn##f(int, T); __HDPP_BOTH T yn##f(int, T); __HDPP_BOTH int ilogb##f(T); \
  __HDPP_BOTH long lrint##f(T); __HDPP_BOTH long lround##f(T); \
  __HDPP_BOTH long long llrint##f(T); __HDPP_BOTH long long llround##f(T); \
  __HDPP_BOTH int __finite##f(T); __HDPP_BOTH int __isinf##f(T); __HDPP_BOTH int __isnan##f(T); __HDPP_BOTH int __signbit##f(T);
#define __HDPP_FAST(name) __HDPP_BOTH float __##name##f(float);

extern "C" {
__device__ void __syncthreads();
__HDPP_BOTH int printf(const char *, ...);
__HDPP_BOTH void __assert_fail(const char *, const char *, unsigned, const char *);
__HDPP_BOTH void *memcpy(void *, const void *, size_t);
__HDPP_BOTH void *memset(void *, int, size_t);
__HDPP_BOTH clock_t clock();
__HDPP_BOTH int abs(int);
__HDPP_BOTH long labs(long);
__HDPP_BOTH long long llabs(long long);
__HDPP_UNARY(acos) __HDPP_UNARY(acosh) __HDPP_UNARY(asin) __HDPP_UNARY(asinh) __HDPP_UNARY(atan) __HDPP_UNARY(atanh)
__HDPP_UNARY(cbrt) __HDPP_UNARY(ceil) __HDPP_UNARY(cos) __HDPP_UNARY(cosh) __HDPP_UNARY(erf) __HDPP_UNARY(erfc)
__HDPP_UNARY(exp) __HDPP_UNARY(exp10) __HDPP_UNARY(exp2) __HDPP_UNARY(expm1) __HDPP_UNARY(fabs) __HDPP_UNARY(floor)
__HDPP_UNARY(j0) __HDPP_UNARY(j1) __HDPP_UNARY(lgamma) __HDPP_UNARY(log) __HDPP_UNARY(log10) __HDPP_UNARY(log1p)
__HDPP_UNARY(log2) __HDPP_UNARY(logb) __HDPP_UNARY(nearbyint) __HDPP_UNARY(rint) __HDPP_UNARY(round) __HDPP_UNARY(sin)
__HDPP_UNARY(sinh) __HDPP_UNARY(sqrt) __HDPP_UNARY(tan) __HDPP_UNARY(tanh) __HDPP_UNARY(tgamma) __HDPP_UNARY(trunc)
__HDPP_UNARY(y0) __HDPP_UNARY(y1)
__HDPP_BINARY(atan2) __HDPP_BINARY(copysign) __HDPP_BINARY(fdim) __HDPP_BINARY(fmax) __HDPP_BINARY(fmin) __HDPP_BINARY(fmod)
__HDPP_BINARY(hypot) __HDPP_BINARY(nextafter) __HDPP_BINARY(pow) __HDPP_BINARY(remainder)
__HDPP_OTHERS(double, ) __HDPP_OTHERS(float, f)
__HDPP_FAST(cos) __HDPP_FAST(exp) __HDPP_FAST(exp10) __HDPP_FAST(log) __HDPP_FAST(log10) __HDPP_FAST(log2) __HDPP_FAST(sin)
__HDPP_FAST(tan) __HDPP_FAST(tanh)
__HDPP_BOTH float __powf(float, float);
__HDPP_BOTH void __sincosf(float, float *, float *);
}

namespace std {
__HDPP_BOTH long abs(long);
__HDPP_BOTH long long abs(long long);
__HDPP_BOTH float frexp(float, int *);
__HDPP_BOTH float modf(float, float *);
__HDPP_BOTH float remquo(float, float, int *);
}

#endif
