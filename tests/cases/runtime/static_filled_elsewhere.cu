// about: a kernel sees a local static that a file of the host compiler's has filled
// expect: runs
// hdpp: --infer
// flags: -O2
// sources: tally/tally.cpp
#include "program.h"
#include "tally/tally.h"
int main() {
  int *seen = reachable<int>(1);
  grow();
  on_device(1, [=](int) { *seen = registry().size++; });
  CHECK(*seen == 13 && registry().size == 14);
}
