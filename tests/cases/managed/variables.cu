// about: globals, local statics, constants and locals are the host's own objects, containers among them
// expect: runs
// hdpp: --managed
#include <list>
#include <map>
#include <string>
#include <vector>

#include "program.h"
struct Kind { int legs; };
const Kind bird{2}, insect{6};
std::map<std::string, const Kind *> kinds = {{"ant", &insect}, {"wren", &bird}};
std::list<int> history;
std::string motto = "short";
int tally[4];

std::vector<int> &squares() {
  static std::vector<int> all = {0, 1, 4};
  return all;
}
int &counter() {
  static int count = kinds.size() + 10;
  return count;
}

int main(int, char **arguments) {
  int local[3] = {1, 2, 3}, scalar = 7, *alias = &scalar;
  const char *program = arguments[0];
  counter()++;
  bool is_right = false;
  on_device(1, [&](int) {
    for (auto &[name, kind] : kinds) history.push_back(kind == &bird ? -1 : kind->legs + int(name.size()));
    motto += " no longer, since a kernel has grown it";
    squares().push_back(9), counter()++, tally[2] = ++local[1];
    *alias += 1;
    is_right = scalar == 8 && program[0];
    kinds["fly"] = &insect;
  });
  CHECK(history == std::list<int>({9, -1}) && motto.size() == 44 && tally[2] == 3 && local[1] == 3 && is_right);
  CHECK(squares() == std::vector<int>({0, 1, 4, 9}) && counter() == 14 && kinds.at("fly") == &insect);
  int seen = 0;
#pragma hdpp kernel for reduction(+: seen)
  for (int i = 0; i < 1; i++) *alias = 20, seen += scalar;
  CHECK(seen == 20);
}
