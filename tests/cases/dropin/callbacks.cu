// about: only a library's templates use these, and nvcc's warnings about them have to stay as they are
#include <algorithm>
#include <cub/block/block_reduce.cuh>
#include <vector>

namespace {
struct Descending { bool operator()(int a, int b) const { return a > b; } };
struct Parity { __device__ int operator()(int a, int b) const { return a ^ b; } };
struct Idle { int never() { return 1; } };
}

struct Careless {
  template <class T> bool operator()(T a, T b) const { int forgotten; return a < b; }
};

void order(std::vector<int> &all) {
  std::sort(all.begin(), all.end(), Descending());
  std::sort(all.begin(), all.end(), Careless());
}

__global__ void parity(int *p) { *p = cub::BlockReduce<int, 32>().Reduce(*p, Parity()); }
