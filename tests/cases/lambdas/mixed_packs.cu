// about: each element of a captured pack keeps its own type, also where it would convert to the first one's
// expect: runs
#include "program.h"
template <class... T> void sum(double *cell, const T &...values) { on_device(1, [=](int) { *cell = (0 + ... + values); }); }
int main() {
  double *cell = reachable<double>(1);
  sum(cell, 1, 2.5, 'a');
  CHECK(*cell == 100.5);
  sum(cell);
  CHECK(*cell == 0);
  [&](const auto &...factors) { on_device(1, [=](int) { *cell = (... * factors); }); }(3, 0.25);
  CHECK(*cell == 0.75);
}
