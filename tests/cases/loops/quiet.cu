// about: a loop whose body only the device can compile leaves no warning behind, in C++14
// expect: runs
// flags: -std=c++14 -Xcompiler -Wall,-Wextra,-Wshadow,-Wconversion,-Werror -Werror all-warnings
#include "program.h"
static float next(float x) { return x + 1; }
namespace { int same(int x) { return x; } }
__device__ int offset = 1;
int main() {
  typedef float Real;
  const int three = 3;
  const float half = 0.5f;
  float *sums = reachable<float>(2);
#pragma hdpp kernel for
  for (int i = 0; i < 8; i++) atomicAdd(sums, Real(next(2) + three) * half), sums[1] = float(same(offset));
  CHECK(sums[0] == 24 && sums[1] == 1);
}
