// about: the toolkit's matrix fragments and its narrow floating-point types
// expect: builds
// flags: -std=c++17
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <mma.h>
using namespace nvcuda;
template <class In, class Out, int M, int N, int K> __global__ void multiply(const In *a, const In *b, Out *c) {
  wmma::fragment<wmma::matrix_a, M, N, K, In, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, M, N, K, In, wmma::col_major> right;
  wmma::fragment<wmma::accumulator, M, N, K, Out> sum;
  wmma::fill_fragment(sum, Out(0));
  wmma::load_matrix_sync(left, a, K);
  wmma::load_matrix_sync(right, b, K);
  wmma::mma_sync(sum, left, right, sum);
  wmma::store_matrix_sync(c, sum, N, wmma::mem_row_major);
}
template __global__ void multiply<half, float, 16, 16, 16>(const half *, const half *, float *);
template __global__ void multiply<__nv_bfloat16, float, 32, 8, 16>(const __nv_bfloat16 *, const __nv_bfloat16 *, float *);
template __global__ void multiply<signed char, int, 16, 16, 16>(const signed char *, const signed char *, int *);
template __global__ void multiply<double, double, 8, 8, 4>(const double *, const double *, double *);
__global__ void narrow(half2 *pairs, __nv_bfloat162 *wide, __nv_fp8_e4m3 *small, float x) {
  half h = x, g = hexp(h) * h + half(2) / hsqrt(h);
  *pairs = __hfma2(*pairs, __halves2half2(h, -g), h2sin(pairs[1])) + pairs[2];
  __nv_bfloat16 b = __float2bfloat16(x);
  *wide = __hmax2(*wide, __bfloat162bfloat162(b > b * b ? b : hlog(b)));
  *small = __nv_fp8_e4m3(float(small[1]) + float(__nv_fp8_e5m2(g)));
  atomicAdd(&pairs->x, h);
}
