// about: CuTe's layouts, tiled copies and tiled products
// expect: builds
// flags: -std=c++17
#include <cute/tensor.hpp>
using namespace cute;
template <class Copy, class Mma> __global__ void kernel(const half_t *a, const half_t *b, float *c, int n, Copy copier, Mma mma) {
  auto tile = composition(Swizzle<2, 3, 3>{}, Layout<Shape<_64, _32>, Stride<_32, _1>>{});
  __shared__ half_t left[64 * 32], right[64 * 32];
  Tensor whole = make_tensor(make_gmem_ptr(a), make_shape(n, n), make_stride(n, _1{}));
  Tensor other = make_tensor(make_gmem_ptr(b), make_shape(n, n), make_stride(n, _1{}));
  Tensor global_a = local_tile(whole, Shape<_64, _32>{}, make_coord(blockIdx.x, 0));
  Tensor global_b = local_tile(other, Shape<_64, _32>{}, make_coord(blockIdx.y, 0));
  Tensor shared_a = make_tensor(make_smem_ptr(left), tile), shared_b = make_tensor(make_smem_ptr(right), tile);
  ThrCopy own = copier.get_slice(threadIdx.x);
  copy(copier, own.partition_S(global_a), own.partition_D(shared_a));
  copy(copier, own.partition_S(global_b), own.partition_D(shared_b));
  __syncthreads();
  ThrMMA thread = mma.get_slice(threadIdx.x);
  Tensor result = thread.partition_C(make_tensor(make_gmem_ptr(c), Layout<Shape<_64, _64>>{}));
  Tensor sum = thread.make_fragment_C(result);
  clear(sum);
  gemm(mma, thread.partition_A(shared_a), thread.partition_B(shared_b), sum);
  axpby(1.f, sum, 0.f, result);
}
void run(const half_t *a, const half_t *b, float *c, int n) {
  TiledCopy copier = make_tiled_copy(Copy_Atom<UniversalCopy<uint128_t>, half_t>{}, Layout<Shape<_32, _4>, Stride<_4, _1>>{}, Layout<Shape<_1, _8>>{});
  TiledMMA mma = make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN{}, Layout<Shape<_2, _2>>{});
  kernel<<<1, 128>>>(a, b, c, n, copier, mma);
}
