// about: a function whose template the device has, but whose own callee it lacks, is never run without that callee
// expect: stops
// hdpp: --managed
// prints: "first 5" "a kernel calls `std::_Function_handler"
#include <unistd.h>

#include <functional>

#include "program.h"
int call(const std::function<int()> &function) {
  int sum = 0;
#pragma hdpp kernel for reduction(+: sum)
  for (int i = 0; i < 1; i++) sum += function();
  return sum;
}
int main() {
  printf("first %d\n", call([] { return 5; }));
  call([] { return int(getpid()); });
}
