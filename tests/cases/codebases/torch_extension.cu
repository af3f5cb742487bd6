// about: a PyTorch extension: dispatch on the type, accessors and the narrow types
// expect: builds
// flags: -std=c++20 --expt-relaxed-constexpr
#include <ATen/ATen.h>
#include <ATen/AccumulateType.h>
#include <ATen/Dispatch.h>
template <class T> __global__ void scale(at::PackedTensorAccessor32<T, 2, at::RestrictPtrTraits> rows, double factor) {
  using Wide = at::acc_type<T, true>;
  Wide sum = 0;
  for (int column = 0; column < rows.size(1); ++column) sum += Wide(rows[threadIdx.x][column]);
  rows[threadIdx.x][0] = T(sum * Wide(factor)) + rows[threadIdx.x][1] * T(2);
}
at::Tensor run(at::Tensor input, double factor) {
  TORCH_CHECK(input.dim() == 2, "expected a matrix, not ", input.sizes());
  at::Tensor out = input.contiguous().clone() + input.std();
  AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, out.scalar_type(), "scale", [&] {
    scale<scalar_t><<<1, out.size(0)>>>(out.packed_accessor32<scalar_t, 2, at::RestrictPtrTraits>(), factor);
  });
  return out;
}
