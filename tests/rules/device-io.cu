#include <cassert>
#include <cstdio>
#include <iostream>
inline __host__ __device__ void show(std::ostream &out) { out << 1; }  // fires
__global__ void kernel(FILE *file, std::ostream *out) {
  printf("%d\n", 1);
  assert(file);
  fputs("text", file);  // fires
  show(*out);
}
