// about: for sm_100 and later, the optimiser deletes all that leads to a dropped call unless it may not return
// expect: rejected
// hdpp: --infer
// says: __builtin_ia32_rdtsc
template <class T> int depth(T n) { return __builtin_ia32_rdtsc() + n; } // error
template <class T> int twice(T n) { return 2 * depth(n); }
void split(unsigned *first, unsigned *last, int levels) {
  while (last - first > 4 && levels--) {
    unsigned *middle = first + (*first)++ % (last - first);
    split(middle, last, levels);
    last = middle;
  }
}
unsigned long long compute(unsigned seed) {
  unsigned cells[64] = {seed};
  split(cells, cells + 64, twice(64));
  return cells[3];
}
#include "probe.h"
