// about: an option gives a limit, and the program's own call wins over it
// expect: runs
// hdpp: --infer --device-stack=4096 --device-heap=33554432
#include <vector>

#include "program.h"
int depth(int n) { return n ? depth(n - 1) + std::vector<int>(n, 1)[0] : 0; }
int main() {
  CHECK(cudaDeviceSetLimit(cudaLimitStackSize, 2048) == cudaSuccess);
  int *out = reachable<int>(1);
  on_device(1, [=](int) { *out = depth(3); });
  size_t stack, heap;
  cudaDeviceGetLimit(&stack, cudaLimitStackSize), cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize);
  CHECK(*out == 3 && stack == 2048 && heap == 32 << 20);
}
