// about: the implicit destructor of a local array's elements runs
// expect: same
#pragma clang force_cuda_host_device begin
struct Counted { unsigned *count = nullptr; ~Counted() { if (count) ++*count; } };
struct Item : Counted {};
template <class T> unsigned destroyed(unsigned seed) {
  unsigned count = seed;
  {
    T grid[2][2];
    grid[seed & 1][1].count = grid[0][0].count = &count;
  }
  return count;
}
inline unsigned long long compute(unsigned seed) { return destroyed<Item>(seed); }
#pragma clang force_cuda_host_device end
#include "probe.h"
