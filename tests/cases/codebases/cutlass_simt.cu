// about: a CUTLASS matrix product on the ordinary cores
// expect: builds
// flags: -std=c++17
#include <cutlass/gemm/device/gemm.h>
using Columns = cutlass::layout::ColumnMajor;
using Gemm = cutlass::gemm::device::Gemm<float, Columns, float, Columns, float, Columns>;
bool run(int m, int n, int k, const float *a, const float *b, float *c) {
  return Gemm()({{m, n, k}, {a, m}, {b, k}, {c, m}, {c, m}, {1.f, 0.f}}) == cutlass::Status::kSuccess;
}
