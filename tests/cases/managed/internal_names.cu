// about: what only its own file can name is found on the other side too: static functions, their lambdas, local classes
// expect: runs
// hdpp: --managed
#include <functional>
#include <memory>
#include <vector>

#include "program.h"
struct Source {
  virtual ~Source() = default;
  virtual int value(int) const = 0;
};
namespace {
struct Hidden : Source { int value(int x) const override { return x + 1; } };
std::function<int(int)> unnamed() { return [](int x) { return x + 2; }; }
}
namespace inner {
static int twice(int x) { return 2 * x; }
template <class T> int through(int x) { return T().value(x); }
static std::shared_ptr<Source> local(int by) {
  struct Local : Source {
    std::vector<int> by;
    int value(int x) const override { return x * by[0]; }
  };
  auto made = std::make_shared<Local>();
  return made->by = {by}, made;
}
}
static std::function<int(int)> of_static(std::shared_ptr<Source> source) { return [source](int x) { return source->value(x); }; }
const auto at_namespace_scope = [](int x) { return x + 3; };
template <class F> auto wrapped(F function) { return [function](auto x) { return -function(x); }; }

std::vector<std::function<int(int)>> all() {
  return {unnamed(), inner::twice, inner::through<Hidden>, of_static(inner::local(5)), of_static(std::make_shared<Hidden>()),
          at_namespace_scope, wrapped([](int x) { return x + 4; }), wrapped([](int x) { return x + 5; }),
          std::bind(inner::twice, std::placeholders::_1)};
}
int main() {
  auto functions = all();
  std::vector<int> results(functions.size());
#pragma hdpp kernel for
  for (size_t i = 0; i < functions.size(); i++) results[i] = functions[i](10), functions[i] = nullptr;
  for (size_t i = 0; i < functions.size(); i++) CHECK(results[i] == all()[i](10));
}
