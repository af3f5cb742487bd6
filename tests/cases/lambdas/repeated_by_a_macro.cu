// about: a macro repeats its argument for each type, so several launched lambdas and local functors have one place
// expect: runs
#include "program.h"
#define CASE(number, type, ...) case number: { using Element = type; return __VA_ARGS__(); }
#define DISPATCH(kind, ...) [&] { switch (kind) { CASE(0, char, __VA_ARGS__) CASE(1, double, __VA_ARGS__) default: CASE(2, int, __VA_ARGS__) } }()
int main() {
  int *cells = reachable<int>(6);
  for (int kind = 0; kind < 3; kind++)
    DISPATCH(kind, [&] {
      Element scale = Element(2.5);
      int *own = cells + 2 * kind;
      on_device(1, [=](int) { own[0] = int(scale * 10) + sizeof scale; });
      struct Store { Element value; int *to; __device__ void operator()(int) const { *to = int(value * 2); } };
      on_device(1, Store{scale, own + 1});
    });
  CHECK(cells[0] == 21 && cells[2] == 33 && cells[4] == 24);
  CHECK(cells[1] == 4 && cells[3] == 5 && cells[5] == 4);
}
