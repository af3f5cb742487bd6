// about: a CUTLASS matrix product on the tensor cores, with several stages and an activation
// expect: builds
// flags: -std=c++17
#include <cutlass/epilogue/thread/linear_combination_relu.h>
#include <cutlass/gemm/device/gemm.h>
using namespace cutlass;
using Gemm = gemm::device::Gemm<half_t, layout::RowMajor, half_t, layout::ColumnMajor, half_t, layout::RowMajor, float,
                                arch::OpClassTensorOp, arch::Sm80, gemm::GemmShape<128, 128, 32>, gemm::GemmShape<64, 64, 32>,
                                gemm::GemmShape<16, 8, 16>, epilogue::thread::LinearCombinationRelu<half_t, 8, float, float>>;
bool run(int m, int n, int k, const half_t *a, const half_t *b, half_t *c) {
  return Gemm()({{m, n, k}, {a, k}, {b, k}, {c, n}, {c, n}, {1.f, 0.f}}) == Status::kSuccess;
}
