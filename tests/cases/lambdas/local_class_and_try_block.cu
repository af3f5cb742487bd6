// about: the members of a class in a launched lambda run where that does, and function-try-blocks stand around the launch
// expect: runs
#include "program.h"
#pragma clang force_cuda_host_device begin
struct Base { virtual int get(int x) const { return x; } };
#pragma clang force_cuda_host_device end
inline int fallback() try { return 1; } catch (...) { return 2; }
void go(int *cells) try {
  on_device(2, [=](int i) {
    struct Twice : Base { int get(int x) const override { return 2 * x; } int plain() const { return 100; } } twice;
    Base base;
    const Base *all[] = {&base, &twice};
    cells[i] = all[i]->get(5) + twice.plain();
  });
} catch (...) {}
int main() {
  int *cells = reachable<int>(2);
  go(cells);
  CHECK(cells[0] == 105 && cells[1] == 110 && fallback() == 1);
}
