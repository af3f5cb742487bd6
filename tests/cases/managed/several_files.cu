// about: other files allocate what the loops use, build their virtual objects and fill their local statics
// expect: runs
// hdpp: --managed --offload-openmp
// flags: -x cu
// sources: library/mesh.cpp
// threads: 300
#include "library/mesh.h"
#include "program.h"
int main() {
  Mesh mesh(300);
  advance(mesh);
  double sum = 0;
  int offloaded = 0;
#pragma omp parallel for reduction(+: sum, offloaded)
  for (int i = 0; i < 300; i++) {
    sum += mesh.law->flux(mesh.weights[i]) * scale + steps();
#if defined __CUDA_ARCH__ || !defined __CUDACC__
    offloaded++;
#endif
  }
  CHECK(sum == 300 * 52 && offloaded == 300);
}
