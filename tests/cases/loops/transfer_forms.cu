// about: each way in which host code reads or writes a device variable becomes a copy
// expect: runs
// hdpp: --transfer
#include <string.h>

#include <algorithm>
#include <array>

#include "program.h"
struct State {
  int level : 5;
  double weights[3];
  void scale(double by) { for (double &weight : weights) weight *= by; }
  double total() const { return weights[0] + weights[1] + weights[2]; }
};
namespace deep { __device__ State state; }
__device__ int first = 5, second, grid[2][3];
__device__ float *buffer;
__constant__ std::array<int, 4> table;
template <class T> __device__ T tally = T(9);
__host__ __device__ int peek() { return first; }
template <class T> T read_tally() { return tally<T>; }
int main() {
  using deep::state;
  CHECK(first++ == 5 && ++first == 7 && peek() == 7 && read_tally<long>() == 9);
  second = first = 3, grid[1][second - 1] = first + second;
  state = {1, {1, 2, 3}};
  state.level += 2, state.scale(2);
  table[2] = 8, table.at(1) = table[2] + 1;
  std::swap(first, grid[0][0]);
  buffer = reachable<float>(4);
  int *seen = reachable<int>(4);
  on_device(1, [=](int) {
    int local;
    local = first + second;
    seen[0] = local + grid[1][2] + grid[0][0], seen[1] = state.level + int(state.total()), seen[2] = table[1];
    buffer[1] = 2, state.weights[1] = 100, grid[0][2] = 50;
  });
  CHECK(seen[0] == 12 && seen[1] == 15 && seen[2] == 9 && buffer[1] == 2 && state.total() == 108);
  State copy = state;
  int sum = 0, row[3];
  for (int value : grid[0]) sum += value;
  memcpy(row, grid[0], sizeof row);
  CHECK(copy.weights[1] == 100 && sum == 53 && row[2] == 50 && std::max(second, 1) == 3);
  CHECK(cudaMemcpyToSymbol(first, &sum, sizeof sum) == cudaSuccess && first == 53);
#pragma hdpp kernel for grid(second) reduction(+: sum)
  for (int i = 0; i < first; i++) sum += second;
  CHECK(sum == 53 * 4);
}
