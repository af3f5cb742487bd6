// Prints the seconds of a launch that allocates and makes a virtual call. The argument is the number of objects in the heap.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <vector>

struct Base {
  virtual ~Base() = default;
  virtual int value() const { return 1; }
};

int main(int, char **arguments) {
  std::vector<std::unique_ptr<Base>> all(atoi(arguments[1]));
  for (auto &own : all) own = std::make_unique<Base>();
  const int warm = 20, launches = 20000;
  auto start = std::chrono::steady_clock::now();
  for (int launch = -warm; launch < launches; launch++) {
    if (launch == 0) start = std::chrono::steady_clock::now();
#pragma hdpp kernel for block(1)
    for (int i = 0; i < 1; i++) all[all[i]->value()] = std::make_unique<Base>();
  }
  printf("%g\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / launches);
}
