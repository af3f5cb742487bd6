// about: constexpr helpers that a kernel uses only at compile time, or that share a name with what it calls
#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>
#include <vector>

constexpr int ceil_div(int a, int b) { return b == 0 ? throw std::domain_error("zero") : (a + b - 1) / b; }
constexpr int widest(int a, int b) { return std::max(a, b); }
constexpr int sizes[] = {32, 64};
struct Shape {
  std::array<int, 2> extents;
  constexpr int size() const { return extents.at(0) * extents.at(1); }
};
struct Span {
  float *data;
  int count;
  __host__ __device__ int size() const { return count; }
};
constexpr int tiles = ceil_div(widest(sizes[0], sizes[1]), 8);

template <int Tiles> __global__ void scale(Span span) {
  __shared__ float partial[Tiles + sizes[0]];
  partial[threadIdx.x] = span.data[threadIdx.x % span.size()];
  __syncthreads();
  span.data[0] = partial[Tiles];
}

void run(Span span, Shape shape) { scale<tiles><<<ceil_div(shape.size(), 64), 64>>>(span); }
