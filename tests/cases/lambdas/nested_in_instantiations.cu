// about: a launched lambda stands in a plain lambda, in a generic one and in a template, and captures other types in each instance
// expect: runs
#include "program.h"
template <class T> void store(int *cell, T value) {
  [&] { [&](auto factor) { [&] { on_device(1, [=](int) { *cell += int(value * factor); }); }(); }(T(2)); }();
}
int main() {
  int *cell = reachable<int>(1);
  auto both = [&](auto value) { [&] { on_device(1, [=](int) { *cell += sizeof value + int(value); }); }(); };
  store(cell, 1.5);
  store(cell, 'a');
  both(short(1));
  both(2.);
  CHECK(*cell == 3 + 194 + 3 + 10);
}
