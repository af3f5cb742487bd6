// about: the parts of an undecided statement get their edits: a member table, an array of classes, a local class
// expect: same
// flags: -std=c++17
struct Pair { int first, second; };
const auto [hidden, unused] = Pair{1, 2};
#pragma clang force_cuda_host_device begin
struct Limits { static constexpr unsigned table[] = {3, 5, 7, 11}; };
struct Cell { unsigned value = 9; };
inline unsigned long long compute(unsigned seed) {
  return sizeof(hidden) + 100 * (Limits::table[seed % 4] + [](unsigned seed) {
    struct Guarded { unsigned get(unsigned x) try { return x + 1; } catch (...) { return 0; } };
    Cell *first = new Cell[4], *second = new Cell[4];
    const unsigned sum = first[3].value + second[seed % 4].value + Guarded().get(seed % 7);
    delete[] first, delete[] second;
    return sum;
  }(seed));
}
#pragma clang force_cuda_host_device end
#include "probe.h"
