// about: --force puts a file in a region with no edit to it
// expect: same
// hdpp: --force lowering/forced_*.cu
struct Sum {
  void add(unsigned x) { total = total * 31 + x; }
  unsigned long long total = 0;
};
unsigned long long compute(unsigned seed) {
  Sum sum;
  for (unsigned i = 0; i < 4; i++) sum.add(seed + i);
  return sum.total;
}
#include "probe.h"
