// about: a range of more than 2^32 iterations
// expect: runs
#include "program.h"
int main() {
  unsigned long long count = 0;
#pragma hdpp kernel for reduction(+: count)
  for (long long i = 0; i < (1ll << 32) + 5; i++) count++;
  CHECK(count == (1ull << 32) + 5);
}
