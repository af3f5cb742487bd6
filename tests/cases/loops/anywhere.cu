// about: a loop stands wherever a statement may, and keeps the meaning of what is around it
// expect: runs
// flags: -std=c++20
#include <string.h>

#include <utility>

#include "program.h"
template <class F> void each(int count, F work) {
#pragma hdpp kernel for
  for (int i = 0; i < count; i++) work(i);
}
template <class... T> void add_all(long *out, T... values) {
#pragma hdpp kernel for
  for (int i = 0; i < 4; i++) out[i] = i + (values + ... + 0);
}
class Base {
 protected:
  int shift = 3;
};
class Grid : Base {
  struct Cell { int value; };
  Cell *cells = reachable<Cell>(16);
  static constexpr int scale = 2;
  int weight(int i) const { return i * scale + shift; }
  template <class T> void fill(T *to) {
#pragma hdpp kernel for
    for (int i = 0; i < 16; i++) to[i] = T{weight(i)};
  }

 public:
  long total = 0;
  Grid(const Grid &) = delete;
  Grid() {
    fill(cells);
#pragma hdpp kernel for reduction(+: total)
    for (int i = 0; i < 16; i++) total += this->cells[i].value + shift;
  }
  auto largest() const {
    int most = 0;
    [&] {
#pragma hdpp kernel for reduction(max: most)
      for (int i = 0; i < 16; i++) most = cells[i].value > most ? cells[i].value : most;
    }();
    return most;
  }
};
// The device runs this loop where it stands.
inline int triangle(int n) {
  int sum = 0;
#pragma hdpp kernel for reduction(+: sum)
  for (int i = 1; i <= n; i++) sum += i;
  return sum;
}
template <class T> void never_instantiated(T *out) {
#pragma hdpp kernel for
  for (int i = 0; i < 4; i++) out[i] = 0;
}
int main(int count, char **) {
  long *out = reachable<long>(16);
  each(16, [=](int i) { out[i] = i * i; });
  CHECK(out[15] == 225);
  add_all(out, 1, 2.0, 3l), add_all(out + 4);
  CHECK(out[3] == 9 && out[7] == 3);
  Grid grid;
  CHECK(grid.total == 240 + 96 && grid.largest() == 33);

  if (count > 0)
#pragma hdpp kernel for
    for (int i = 0; i < 16; i++) out[i] = triangle(i);
  else
    out[0] = -1;
  CHECK(out[0] == 0 && out[15] == 120 && triangle(100) == 5050);

  constexpr int width = 3;
  const auto [low, high] = std::pair<int, int>(2, 7);
  const int &alias = count;
  struct Local { int factor; int times(int x) { return x * factor; } } local{5};
  auto generic = [&](auto unit) {
#pragma hdpp kernel for
    for (int i = 0; i < 16; i++) {
      int row[width] = {low, high, alias};
      const int &least = width;
      decltype(i) copy = i;
      copy++;
      switch (i) {
        case 3: continue;
        case 4: break;
        default: goto store;
      }
      row[0] = 100;
    store:
      out[i] = local.times(row[0]) + row[1] + row[2] + least + copy + unit + (strcmp(__func__, "operator()") != 0);
    }
  };
  generic(1000);
  CHECK(out[0] == 10 + 7 + 1 + 3 + 1 + 1000 && out[3] == 6 && out[4] == 500 + 7 + 1 + 3 + 5 + 1000);

#pragma hdpp kernel for
  for (int i = 0; i < 4; i++) {
    long sum = 0;
#pragma hdpp kernel for reduction(+: sum)
    for (int j = 0; j < 10; j++) sum += i * j;
    out[i] = sum;
  }
  CHECK(out[3] == 135);
}
