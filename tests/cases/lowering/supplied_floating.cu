// about: `long double` functions and the other supplied builtins agree with the host's where a double holds the result
// expect: same
#include <cmath>
#include <cstring>
#pragma clang force_cuda_host_device begin
inline unsigned long long compute(unsigned seed) {
  unsigned long long h = 0;
  const auto add = [&](double x) {
    unsigned long long bits = 1;
    if (x == x) memcpy(&bits, &x, 8);
    h = h * 1000003 + (bits ^ bits >> 32);
  };
  const double edges[] = {0, -0.0, 1, -2.5, 1e-310, 1e300, HUGE_VAL, -HUGE_VAL, NAN, double(seed)};
  for (double edge : edges) {
    const long double x = edge;
    long double whole;
    int exponent = 0;
    add(std::fabs(x)), add(std::floor(x)), add(ceill(x)), add(__builtin_truncl(x)), add(std::round(x)), add(std::rint(x));
    add(std::copysign(3.0L, x)), add(std::fmax(x, 1.0L)), add(__builtin_frexpl(x, &exponent)), add(modfl(x, &whole)), add(whole);
    add(!__builtin_isnanl(x)), add(!__builtin_isnanf(x)), add(!__builtin_isinfl(x)), add(!__builtin_isinff(x));
    add(!__builtin_finite(x)), add(!__builtin_finitef(x)), add(!__builtin_signbitl(x)), add(!__builtin_signbitf(x));
    add(__builtin_nexttoward(1, x)), add(nexttowardf(1, x)), add(nexttowardf(0, x));
  }
  const long double n = seed % 100 + 1;
  add(std::sqrt(n * n)), add(std::ldexp(n, 3)), add(std::ilogb(n)), add(std::lround(n / 2)), add(std::fmod(n, 3.0L));
  add(float(std::exp(n / 50))), add(float(std::pow(n, 1.5L))), add(float(std::atan2(n, 2.0L))), add(sizeof std::log(n));
  // How std::generate_canonical counts a generator's bits.
  for (int bits = 1; bits <= 64; ++bits)
    if (bits == 24 || bits == 32 || bits == 48 || bits == 64) add(size_t(std::log(std::ldexp(n / n, bits)) / std::log(2.0L)));
  __complex__ double z;
  __real__ z = 3 * n, __imag__ z = -4 * n;
  add(float(__builtin_cabs(z))), add(float(__builtin_carg(z)));
  const unsigned __int128 swapped = __builtin_bswap128((unsigned __int128)seed << 40 | 1);
  add(unsigned(swapped >> 56)), add(unsigned(swapped >> 96));
  const char *unknown = (const char *)size_t(seed);
  add(__builtin_object_size(unknown++, 0)), add(__builtin_object_size(unknown++, 2)), add(size_t(unknown));
  __builtin_printf("%s", ""), __builtin_ia32_pause();
  return h;
}
#pragma clang force_cuda_host_device end
#include "probe.h"
