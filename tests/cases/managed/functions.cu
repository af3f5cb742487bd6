// about: pointers to functions and members, lambdas and `std::function` mean the same on both sides, whichever made them
// expect: runs
// hdpp: --managed
#include <unistd.h>

#include <any>
#include <cstring>
#include <functional>
#include <string>
#include <vector>

#include "program.h"
static int triple(int x) { return 3 * x; }
template <int N> int plus(int x) { return x + N; }
int with_pid(int x) { return x + getpid(); }
struct Meter {
  int offset = 4;
  int read(int x) const { return x + offset; }
  virtual int scaled(int x) const { return x * offset; }
};
struct Gauge : Meter { int scaled(int x) const override { return -x; } };
int (*const table[])(int) = {triple, plus<1>};

struct Holder {
  int bias = 100;
  std::function<int(int)> by_default = [](int x) { return x * x; };
  std::function<int(int)> bound() { return [this](int x) { return x + bias; }; }
};
template <class T> std::function<int(int)> sized(T value) { return [value](int x) { return x + int(value.size()); }; }

int main() {
  Holder holder;
  const auto unused = [](double x) { return x; };
  std::vector<int (*)(int)> pointers = {triple, plus<2>, [](int x) { return x - 1; }, [](int x) { return x - 2; }, table[1]};
  std::vector<std::function<int(int)>> functions = {triple, holder.by_default, holder.bound(), sized(std::string(40, 'x')),
                                                    sized(std::vector<int>(3)), [&](int x) { return x + int(pointers.size()); }};
  std::function<int(int)> stays = [](int x) { return with_pid(x); };
  int (*volatile never)(int) = with_pid;
  int (Meter::*members[])(int) const = {&Meter::read, &Meter::scaled};
  const Gauge gauge{};
  const Meter &meter = gauge;
  const std::any boxed = std::string("a text that does not fit in place");

  std::vector<int> results(30);
  std::vector<std::function<int(int)>> made(30);
  std::vector<int (*)(int)> chosen(30);
  std::vector<const char *> words(30);
#pragma hdpp kernel for
  for (int i = 0; i < 30; i++) {
    const std::function<int(int)> copy = functions[i % 6];
    results[i] = pointers[i % 5](i) + 1000 * copy(i) + (meter.*members[i % 2])(i) + (pointers[i % 5] == triple) + table[i % 2](1) +
                 int(std::any_cast<const std::string &>(boxed).size());
    made[i] = [i](int x) { return x * i; };
    chosen[i] = i % 2 ? plus<9> : triple;
    words[i] = i % 2 ? "odd" : "even";
  }
  for (int i = 0; i < 30; i++) {
    CHECK(results[i] == pointers[i % 5](i) + 1000 * functions[i % 6](i) + (meter.*members[i % 2])(i) + (i % 5 == 0) + table[i % 2](1) + 33);
    CHECK(made[i](2) == 2 * i && chosen[i] == (i % 2 ? plus<9> : triple) && !strcmp(words[i], i % 2 ? "odd" : "even"));
  }
  CHECK(stays(1) == never(1) && unused(1) == 1);
}
