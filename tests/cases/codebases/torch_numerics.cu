// about: PyTorch's own device helpers: complex numbers, special functions, offsets and random numbers
// expect: builds
// flags: -std=c++20 --expt-relaxed-constexpr
#include <c10/util/Exception.h>

#include <ATen/NumericUtils.h>
#include <ATen/core/PhiloxRNGEngine.h>
#include <ATen/cuda/Atomic.cuh>
#include <ATen/cuda/detail/IntegerDivider.cuh>
#include <ATen/native/Math.h>
#include <c10/util/Float8_e4m3fn.h>
#include <c10/util/TypeCast.h>
#include <c10/util/complex.h>
__global__ void kernel(c10::complex<float> *z, at::Half *h, at::BFloat16 *b, at::cuda::detail::IntDivider<unsigned> by, float x) {
  at::Philox4_32 random(1, threadIdx.x, 0);
  auto parts = by.divmod(random());
  *z = std::exp(*z) * z[1] / c10::complex<float>(x, parts.mod) + std::sqrt(z[2]);
  gpuAtomicAdd(h, at::Half(zeta<float, true>(x, 2.f) + calc_ndtri(x)));
  gpuAtomicMax(b, c10::convert<at::BFloat16>(c10::Float8_e4m3fn(x)));
  h[parts.div] = at::_isnan(*h) ? at::exp(*h) : -h[1] / h[2];
}
