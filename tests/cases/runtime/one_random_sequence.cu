// about: the host and a kernel draw from one sequence, whichever has seeded it
// expect: runs
// hdpp: --infer
#include "program.h"
int main() {
  int expected[80], *drawn = reachable<int>(80);
  srand(7);
  for (int &value : expected) value = rand();
  srand(7);
  drawn[0] = rand();
  on_device(1, [=](int) { for (int i = 1; i < 40; i++) drawn[i] = rand(); });
  for (int i = 40; i < 80; i++) drawn[i] = rand();
  for (int i = 0; i < 80; i++) CHECK(drawn[i] == expected[i]);
  on_device(1, [](int) { srand(7); });
  CHECK(rand() == expected[0]);
}
