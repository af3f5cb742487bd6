// about: an override that needs the host stops the kernel by name, and only if it is called
// expect: stops
// hdpp: --managed
// prints: "first 2" "a kernel calls `Logger::value() const`"
#include <unistd.h>

#include "program.h"
struct Source { virtual int value() const = 0; };
struct Fixed : Source { int value() const override { return 2; } };
struct Logger : Source { int value() const override { return getpid(); } };
int read(const Source &source) {
  int sum = 0;
#pragma hdpp kernel for reduction(+: sum)
  for (int i = 0; i < 1; i++) sum += source.value();
  return sum;
}
int main() {
  printf("first %d\n", read(Fixed()));
  read(Logger());
}
