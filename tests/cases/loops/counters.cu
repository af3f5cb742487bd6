// about: counters of every width and direction, at the ends of their types, declared inside or outside, give the serial values
// expect: runs
#include <limits.h>
#include <stddef.h>

#include "program.h"
#define SAME(...)                                                          \
  do {                                                                     \
    unsigned long long serial = 0, parallel = 0;                           \
    for (__VA_ARGS__) serial += mixed(1, (unsigned long long)i) >> 9;      \
    _Pragma("hdpp kernel for reduction(+: parallel) grid(2) block(33)")    \
    for (__VA_ARGS__) parallel += mixed(1, (unsigned long long)i) >> 9;    \
    CHECK(serial == parallel);                                             \
  } while (0)
enum { Seven = 7 };
int evaluations;
int bound() { return evaluations++, 100; }
int main() {
  const size_t none = size_t(-1);
  int step = -3, *cells = reachable<int>(64);
  SAME(int i = INT_MAX - 500; i < INT_MAX; i++);
  SAME(int i = INT_MIN + 500; i > INT_MIN; --i);
  SAME(int i = -2000000000; i <= 2000000000; i += 7777777);
  SAME(unsigned i = 4000000000u; 1000000 < i; i = i - 999983);
  SAME(unsigned char i = 250; i != 5; ++i);
  SAME(signed char i = 100; i >= -100; i += step);
  SAME(long long i = -(1ll << 62); i < 1ll << 62; i = (1ll << 55) + i);
  SAME(size_t i = 299; i != none; i--);
  SAME(short i = 0, last = 400; i <= last; i -= step);
  SAME(int i = 0; i < Seven; i++);
  SAME(int i = 5; i < 5; i++);
  SAME(int *i = cells + 63; i >= cells + 1; i -= 2);

  int row = -1, column = -1;
#pragma hdpp kernel for collapse(2)
  for (row = 0; row < 8; row += 3)
    for (column = 7; column >= 0; column--) cells[row * 8 + column] = 1;
  CHECK(row == 9 && column == -1 && cells[6 * 8 + 7] == 1 && cells[8] == 0);
  column = 99;
#pragma hdpp kernel for collapse(2)
  for (row = 0; row < 0; row++)
    for (column = 0; column < bound(); column++) cells[0] = 5;
  CHECK(column == 99 && evaluations == 0);

  long total = 0;
#pragma hdpp kernel for collapse(4) reduction(+: total)
  for (int a = 0; a < bound(); a++)
    for (int b = 0; b < 3; b++)
      for (int c = 2; c > 0; c--)
        for (int d = 0; d < 5; d++) total += a * 1000 + b * 100 + c * 10 + d;
  CHECK(evaluations == 1 && total == 4950l * 30 * 1000 + 3 * 1000 * 100 + 3 * 1500 * 10 + 10 * 600);
}
