// about: no constructor runs for a copy; arrays that overlap stay one; a host pointer that is not followed stops nothing
// expect: runs
#include <algorithm>
#include <memory>
#include <vector>

#include "program.h"
struct Release { void operator()(float *memory) const { cudaFreeHost(memory); } };
struct View {
  float *data;
  int width;
  float &operator()(int row, int column) { return data[row * width + column]; }
};
struct Simulation {
  std::vector<int> log{1, 2, 3};
  const char *title = "on the host";
  std::unique_ptr<float[], Release> field{reachable<float>(64)};
  double table[4000] = {};
  void step() {
    table[3999] = 4;
#pragma hdpp kernel for
    for (int i = 0; i < 64; i++) field[i] = float(table[3999] + log.size() + (title != nullptr));
  }
};
void twice(int (&to)[8], const int (&from)[8]) {
#pragma hdpp kernel for
  for (int i = 0; i < 8; i++) to[i] = 3, to[i] += from[i];
}
struct Pair { double x, y; };
Pair operator+(Pair a, Pair b) { return {a.x + b.x, a.y + b.y}; }
int main() {
  Simulation simulation;
  simulation.step();
  CHECK(simulation.field[63] == 8);

  View view{reachable<float>(12), 4};
  int on_stack = 0, *unused = &on_stack, limit = 6;
  float *absent = nullptr, *end = view.data + 12;
#pragma hdpp kernel for collapse(2)
  for (int row = 0; row < 3; row++)
    for (int column = 0; column < 4; column++)
      view(row, column) = float(std::min(row * 4 + column, limit) + (unused != nullptr)) + (absent ? *absent : 0);
  CHECK(view(0, 1) == 2 && view(2, 3) == 7);

  int same[8] = {}, histogram[4] = {};
  twice(same, same);
  CHECK(same[7] == 6);
  Pair moment{1, 1};
  cudaStream_t queue;
  CHECK(cudaStreamCreate(&queue) == cudaSuccess);
#pragma hdpp kernel for reduction(+: moment) stream(queue) block(100)
  for (int i = 0; i < 1000; i++) {
#ifdef __CUDA_ARCH__
    atomicAdd(&histogram[i % 4], 1);
#else
    histogram[i % 4]++;
#endif
    moment = moment + Pair{double(i), end[-1]};
  }
  CHECK(histogram[3] == 250 && moment.x == 499501 && moment.y == 7001);
#pragma hdpp kernel for grid(3) block(5)
  for (int i = 0; i < 1; i++) histogram[0] = gridDim.x * 100 + blockDim.x, atomicAdd(histogram + 1, 1);
  CHECK(histogram[0] == 305 && histogram[1] == 251);
}
