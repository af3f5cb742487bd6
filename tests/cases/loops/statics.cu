// about: a static or global variable that the body names has the value that the host gave it
// expect: runs
#include <algorithm>

#include "program.h"
float scale = 2, field[3000];
const int offset = atoi("5");
constexpr int primes[] = {2, 3, 5};
struct Settings {
  static int repeats;
  static void fill(int *out) {
#pragma hdpp kernel for
    for (int i = 0; i < 4; i++) out[i] = repeats;
  }
};
int Settings::repeats = 1;
int main() {
  static const int weights[2] = {10, 20};
  static constexpr int most = 100;
  static int calls = 7;
  scale = 3, Settings::repeats = 4;
#pragma hdpp kernel for
  for (int i = 0; i < 3000; i++) {
    static const int own[2] = {1, 2};
    field[i] = scale * std::min(i, most) + offset + primes[i % 3] + weights[i % 2] + calls + own[i % 2];
  }
  CHECK(field[1] == 3 + 5 + 3 + 20 + 7 + 2 && field[2999] == 300 + 5 + 5 + 20 + 7 + 2);
  int *out = reachable<int>(4);
  Settings::fill(out);
  CHECK(out[3] == 4);
}
