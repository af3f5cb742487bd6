// about: each supplied builtin and C function agrees with the host's on edge values
// expect: same
#include <climits>
#include <cstring>
#pragma clang force_cuda_host_device begin
template <class A, class B, class R> unsigned long long checked(A a, B b, R r) {
  unsigned long long h = __builtin_add_overflow(a, b, &r);
  h = h * 31 + r, h = h * 2 + __builtin_sub_overflow(a, b, &r);
  h = h * 31 + r, h = h * 2 + __builtin_mul_overflow(a, b, &r);
  return h * 31 + r;
}
inline unsigned long long compute(unsigned seed) {
  const long long edges[] = {0, 1, -1, INT_MAX, INT_MIN, LLONG_MAX, LLONG_MIN, seed};
  unsigned long long h = 0;
  for (long long x : edges) {
    const long long y = edges[(seed + h) % 8];
    unsigned sum;
    h = h * 31 + checked(x, y, 0ll) + checked(int(x), (unsigned long)y, 0u) + checked(x, unsigned(y), (signed char)0);
    h = h * 31 + __builtin_uadd_overflow(int(x), 1, &sum) + __builtin_clrsb(x) + __builtin_clrsbll(x) + __builtin_ffsl(x);
    h = h * 31 + __builtin_parityl(x) + __builtin_popcountl(x) + __builtin_bswap16(x) + __builtin_bswap64(x);
    h = h * 31 + (x ? __builtin_ctzl(x) + __builtin_clzl(x) * 64 : 0) + __builtin_isnormal(x * 1e-310);
  }
  char text[] = "abc\xff" "defgh";
  std::memmove(text + 1, text, seed % 5 + 1);
  memmove(text, text + 2, 3);
  h = h * 31 + std::strlen(text + seed % 4) + (memcmp(text, "bc\x7f", 3) > 0) + 2 * (strcmp(text, "bcz") < 0);
  return h * 31 + (static_cast<const char *>(memchr(text, 'g', sizeof text)) - text) + text[2];
}
#pragma clang force_cuda_host_device end
#include "probe.h"
