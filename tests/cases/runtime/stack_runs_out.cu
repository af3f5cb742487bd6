// about: a kernel that overflows its stack is told of the option that raises it
// expect: stops
// hdpp: --infer --device-stack 2K
// prints: "stack of 2048 bytes" "--device-stack"
#include "program.h"
int depth(int count) {
  volatile char frame[100] = {char(count)};
  return count ? depth(count - 1) + frame[count % 100] : 0;
}
int main() {
  int *result = reachable<int>(1);
  *result = 100;
  on_device(1, [=](int) { *result = depth(*result); });
}
