// about: a kernel that has used up its loan says so
// expect: stops
// hdpp: --managed --device-heap 1M
// prints: "--device-heap"
#include <vector>

#include "program.h"
int main() {
  std::vector<std::vector<char>> rows(256);
#pragma hdpp kernel for
  for (auto &row : rows) row.resize(100000);
}
