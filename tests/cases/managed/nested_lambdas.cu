// about: a lambda that the host's objects lead to may hold loops, launches and other such lambdas, all with `this`
// expect: runs
// hdpp: --managed
#include <functional>
#include <vector>

#include "program.h"
class Machine {
  int base = 5;
  std::vector<int> cells = std::vector<int>(4);
  std::vector<std::function<int(int)>> steps;

public:
  Machine() {
    steps.push_back([this](int x) {
      steps.push_back([=](int y) { return base + x + y; });
      on_device(4, [this](int i) { cells[i] = steps[1](i); });
#pragma hdpp kernel for
      for (int i = 0; i < 4; i++) made[i] = [this, i](int y) { return cells[i] * y + this->base; };
      return made[3](2);
    });
    steps.reserve(2);
  }
  std::function<int(int)> made[4];
  int run() { return steps[0](10); }
};
int main() { CHECK(Machine().run() == 41); }
