// about: exit in a function that a loop calls gives the program its status, also in a reduction
// expect: runs
// prints: 'done at 70'
#include <cstdlib>

#include "program.h"
int checked(int i) {
  if (i == 70) {
    printf("done at %d\n", i);
    std::exit(0);
  }
  return i;
}
int main() {
  int sum = 0;
#pragma hdpp kernel for reduction(+: sum)
  for (int i = 0; i < 100; i++) sum += checked(i);
  return 1;
}
