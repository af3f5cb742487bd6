// about: FunctionalPlus counts and groups: std::map, std::set and std::list
// expect: runs
// hdpp: --infer --on-throw=trap
// needs: libfplus-dev
#include <fplus/fplus.hpp>

#include "program.h"
unsigned long long compute(int seed) {
  const auto squares = fplus::transform([=](int i) { return (i * i + seed) % 7; }, fplus::numbers(0, 20));
  unsigned long long hash = 0;
  for (const auto &entry : fplus::count_occurrences(squares)) hash = mixed(mixed(hash, entry.first), entry.second);
  for (int own : fplus::convert_container<std::set<int>>(squares)) hash = mixed(hash, own);
  for (int own : fplus::sort(fplus::convert_container<std::list<int>>(squares))) hash = mixed(hash, own);
  return hash;
}
int main() { SAME_ON_BOTH_SIDES(16, compute); }
