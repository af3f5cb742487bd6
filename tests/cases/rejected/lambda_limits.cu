// about: a launched lambda that nvcc cannot take says which limit it passes
// expect: rejected
// hdpp: --infer
template <class F> __global__ void each(F f) { f(); }
struct Grid {
  Grid() { each<<<1, 1>>>([*this] { return cells[0]; }); }  // error
  int *cells;
};
void counts(int total) { each<<<1, 1>>>([&] { return total; }); }  // error

unsigned long long compute(unsigned seed) { return seed; }

#include "probe.h"
