// about: a functor of a class that is local to a host function is launched
// expect: runs
#include "program.h"
int main() {
  int *cells = reachable<int>(8);
  struct Fill {
    int *cells;
    __device__ void operator()(int i) const { cells[i] = i; }
  };
  on_device(8, Fill{cells});
  CHECK(cells[7] == 7);
}
