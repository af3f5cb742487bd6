// Heat spreads from one cell of a plate. Without hdpp, the pragmas do nothing and the loops run on the host.
#include <algorithm>
#include <cstdio>

struct Plate {
  float *cells;
  int side;
  float &at(int row, int column) const { return cells[row * side + column]; }
  float around(int row, int column) const {
    return at(row - 1, column) + at(row + 1, column) + at(row, column - 1) + at(row, column + 1);
  }
};

int main() {
  const int side = 64;
  float *memory;
  if (cudaError_t error = cudaMallocHost(&memory, 2 * side * side * sizeof(float))) return std::puts(cudaGetErrorString(error)), 1;
  std::fill_n(memory, 2 * side * side, 0.0f);
  Plate now{memory, side}, next{memory + side * side, side};
  now.at(side / 2, side / 2) = 100;

  for (int step = 0; step < 12; step++, std::swap(now, next)) {
#pragma hdpp kernel for collapse(2)
    for (int row = 1; row < side - 1; row++)
      for (int column = 1; column < side - 1; column++)
        next.at(row, column) = 0.2f * (now.at(row, column) + now.around(row, column));
  }

  float heat = 0, hottest = 0;
#pragma hdpp kernel for reduction(+: heat) reduction(max: hottest)
  for (int i = 0; i < side * side; i++) heat += now.cells[i], hottest = std::max(hottest, now.cells[i]);
  std::printf("heat %.1f, hottest %.2f\n", heat, hottest);
}
