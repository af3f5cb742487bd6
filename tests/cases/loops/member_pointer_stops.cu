// about: a host pointer in an object stops the program before the launch, by its path
// expect: stops
// prints: '`mesh.points.data`'
// threads: 0
#include "program.h"
class Span {
  long size = 4;
  float *data = new float[4];

 public:
  float &operator[](int i) const { return data[i]; }
};
struct Mesh { int *cells; Span points; };
int main() {
  Mesh mesh{reachable<int>(4), {}};
#pragma hdpp kernel for
  for (int i = 0; i < 4; i++) mesh.points[mesh.cells[i]] = 1;
}
