// about: a launched lambda may copy the host's objects, and may not refer to them
// expect: rejected
// hdpp: --infer
template <class F> __global__ void each(F f) { f(); }
struct Grid {
  Grid() { each<<<1, 1>>>([*this] { return cells[0]; }); }
  int *cells;
};
void counts(int total) { each<<<1, 1>>>([&] { return total; }); }  // error

unsigned long long compute(unsigned seed) { return seed; }

#include "probe.h"
