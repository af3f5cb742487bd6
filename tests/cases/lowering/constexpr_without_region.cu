// about: with no pragma at all, a kernel may call constexpr functions and read constant tables
// expect: same
#include <algorithm>
#include <array>
constexpr unsigned primes[] = {2, 3, 5, 7};
constexpr unsigned square(unsigned x) { return x * x; }
__host__ __device__ inline unsigned long long compute(unsigned seed) {
  const std::array<unsigned, 2> pair{{square(seed & 15), primes[seed & 3]}};
  return std::max(pair[0], pair[1]);
}
#include "probe.h"
