// about: GNU's case ranges, of which nvcc takes only the first value, in forced and in annotated code
// expect: same
enum class Level : unsigned char { low, mid, high, top = 200 };

__host__ __device__ inline int annotated(long x) {
  switch (x) {
    case -1000000 ... -1: return 1;
    case 0: return 2;
    case 2 ... 1L << 40: return 3;
    default: return 4;
  }
}
#pragma clang force_cuda_host_device begin
constexpr int kind(unsigned char c) {
  switch (int unused = 0; c + unused) {
    case '0' ... '9':
      switch (c) { case '2' ... '4': return 5; }
      return 1;
    case 'a' ... 'z': case 'A' ... 'Z': return 2;
    case 200 ... 300: return 3;
  }
  return 0;
}
static_assert(kind('3') == 5 && kind('q') == 2);
template <int... N> int counted(int x) {
  switch (x) { case sizeof...(N) ... 2 * sizeof...(N): return 1; default: return 0; }
}
inline int level(Level x) {
  switch (x) { case Level::mid ... Level::high: return 1; default: return 0; }
}
inline unsigned long long compute(unsigned seed) {
  unsigned long long h = seed;
  for (int i = 0; i < 256; ++i) h = h * 31 + kind(i) + 7 * annotated((i - 3) * 3L + (seed & 1)) + 50 * counted<1, 2>(i) + 99 * level(Level(i));
  return h;
}
#pragma clang force_cuda_host_device end
#include "probe.h"
