// GNU's complex numbers, which `std::complex` wraps. nvcc calls the host for all their arithmetic.
// In `z *= w`, lowering puts `Take() =` before `w`, so that these operators apply.
namespace __hdpp { namespace complex {

template <class T> struct Parts {
  T re, im;
  // The operand has no imaginary part, not even a zero, whose sign could show.
  bool is_real;
  template <class Z> HDPP_HD constexpr operator Z() const {
    return Z{static_cast<decltype(+__real__ Z())>(re), static_cast<decltype(+__real__ Z())>(im)};
  }
};
struct Take {
  template <class Z> HDPP_HD constexpr auto operator=(const Z &z) const -> Parts<decltype(+__real__ z)> {
    return {__real__ z, sizeof(z) == sizeof(__real__ z) ? decltype(+__real__ z)() : __imag__ z, sizeof(z) == sizeof(__real__ z)};
  }
};

template <class Z, class T> HDPP_HD HDPP_CONSTEXPR14 Z &set(Z &z, T re, T im) { return z = Parts<T>{re, im, false}.operator Z(); }
template <class Z, class T> HDPP_HD HDPP_CONSTEXPR14 Z &operator+=(Z &z, Parts<T> w) {
  return set(z, __real__ z + w.re, w.is_real ? __imag__ z - T(0) : __imag__ z + w.im);
}
template <class Z, class T> HDPP_HD HDPP_CONSTEXPR14 Z &operator-=(Z &z, Parts<T> w) {
  return set(z, __real__ z - w.re, __imag__ z - w.im);
}
// An infinite factor gives an infinite product, as in C's annex G.
template <class T> HDPP_HD constexpr bool is_infinite(T x) { return x == x && x - x != x - x; }
template <class T> HDPP_HD constexpr T direction(T x, bool of_infinity) {
  return is_infinite(x) ? (x < 0 ? T(-1) : T(1)) : x != x ? T(0) : of_infinity ? x * 0 : x;
}
template <class Z, class T> HDPP_HD HDPP_CONSTEXPR14 Z &operator*=(Z &z, Parts<T> w) {
  typedef decltype(__real__ z * w.re) Real;
  Real a = __real__ z, b = __imag__ z, c = w.re, d = w.im;
  if (w.is_real) return set(z, a * c, b * c);
  const Real re = a * c - b * d, im = a * d + b * c;
  if (re == re || im == im) return set(z, re, im);
  const bool first = is_infinite(a) || is_infinite(b), second = is_infinite(c) || is_infinite(d);
  if (!first && !second) return set(z, re, im);
  a = direction(a, first), b = direction(b, first), c = direction(c, second), d = direction(d, second);
  return set(z, Real(__builtin_huge_val()) * (a * c - b * d), Real(__builtin_huge_val()) * (a * d + b * c));
}
// Dividing through by the larger part keeps the intermediate values in range.
template <class Z, class T> HDPP_HD HDPP_CONSTEXPR14 Z &operator/=(Z &z, Parts<T> w) {
  const auto a = __real__ z, b = __imag__ z;
  if (w.is_real || (w.re == 0 && w.im == 0)) return set(z, a / w.re, b / w.re);
  const bool is_flat = (w.re < 0 ? -w.re : w.re) >= (w.im < 0 ? -w.im : w.im);
  const auto ratio = is_flat ? w.im / w.re : w.re / w.im, scale = is_flat ? w.re + w.im * ratio : w.re * ratio + w.im;
  return is_flat ? set(z, (a + b * ratio) / scale, (b - a * ratio) / scale)
                 : set(z, (a * ratio + b) / scale, (b * ratio - a) / scale);
}

// These compute in `double`, for `float` too. A zero stays one, with its sign, though its factor has overflowed.
struct Pair { double re, im; };
template <class Z> HDPP_HD Pair parts(Z z) { return {double(__real__ z), double(__imag__ z)}; }
template <class Z> HDPP_HD Z as(Z z, Pair value) { return set(z, value.re, value.im); }
HDPP_HD inline double times(double factor, double x) { return x == 0 ? __builtin_copysign(1.0, factor) * x : factor * x; }
// By `i`, and by `-i`.
HDPP_HD inline Pair left(Pair z) { return {-z.im, z.re}; }
HDPP_HD inline Pair right(Pair z) { return {z.im, -z.re}; }

HDPP_HD inline Pair exp_of(Pair z) {
  // The length may overflow where neither part does.
  const double first = __builtin_exp(z.re > 700 ? z.re / 2 : z.re), second = z.re > 700 ? first : 1;
  return {times(second, first * __builtin_cos(z.im)), times(second, times(first, __builtin_sin(z.im)))};
}
HDPP_HD inline Pair log_of(Pair z) {
  const double x = __builtin_fabs(z.re), y = __builtin_fabs(z.im), large = x < y ? y : x, small = x < y ? x : y;
  const double length = large > 0.7 && large < 1.5 ? __builtin_log1p((large - 1) * (large + 1) + small * small) / 2 : __builtin_log(__builtin_hypot(x, y));
  return {length, __builtin_atan2(z.im, z.re)};
}
HDPP_HD inline Pair sqrt_of(Pair z) {
  if (is_infinite(z.im)) return {__builtin_fabs(z.im), z.im};
  const double large = __builtin_sqrt(__builtin_fabs(z.re) / 2 + __builtin_hypot(z.re, z.im) / 2);
  const double small = large == 0 ? 0 : __builtin_fabs(z.im) / (2 * large);
  return {z.re < 0 ? small : large, __builtin_copysign(z.re < 0 ? large : small, z.im)};
}
HDPP_HD inline Pair sinh_of(Pair z) { return {__builtin_sinh(z.re) * __builtin_cos(z.im), times(__builtin_cosh(z.re), __builtin_sin(z.im))}; }
HDPP_HD inline Pair cosh_of(Pair z) { return {__builtin_cosh(z.re) * __builtin_cos(z.im), times(__builtin_sinh(z.re), __builtin_sin(z.im))}; }
HDPP_HD inline Pair tanh_of(Pair z) {
  const double sine = __builtin_sin(z.im), cosine = __builtin_cos(z.im), s = __builtin_sinh(z.re), scale = s * s + cosine * cosine;
  if (__builtin_fabs(z.re) > 40) return {__builtin_copysign(1.0, z.re), 4 * sine * cosine * __builtin_exp(-2 * __builtin_fabs(z.re))};
  return {s * __builtin_cosh(z.re) / scale, sine * cosine / scale};
}
// Kahan's formulas, which keep to the right side of each branch cut.
HDPP_HD inline Pair asin_of(Pair z) {
  const Pair below = sqrt_of({1 - z.re, -z.im}), above = sqrt_of({1 + z.re, z.im});
  return {__builtin_atan2(z.re, below.re * above.re - below.im * above.im), __builtin_asinh(below.re * above.im - below.im * above.re)};
}
HDPP_HD inline Pair acos_of(Pair z) { return {2 * __builtin_atan2(sqrt_of({1 - z.re, -z.im}).re, sqrt_of({1 + z.re, z.im}).re), -asin_of(z).im}; }
HDPP_HD inline Pair atanh_of(Pair z) {
  const double x = __builtin_fabs(z.re), y = z.im;
  return {__builtin_copysign(__builtin_log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4, z.re), __builtin_atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
}

template <class Z> HDPP_HD Z cexp(Z z) { return as(z, exp_of(parts(z))); }
template <class Z> HDPP_HD Z clog(Z z) { return as(z, log_of(parts(z))); }
template <class Z> HDPP_HD Z csqrt(Z z) { return as(z, sqrt_of(parts(z))); }
template <class Z> HDPP_HD Z csinh(Z z) { return as(z, sinh_of(parts(z))); }
template <class Z> HDPP_HD Z ccosh(Z z) { return as(z, cosh_of(parts(z))); }
template <class Z> HDPP_HD Z ctanh(Z z) { return as(z, tanh_of(parts(z))); }
template <class Z> HDPP_HD Z csin(Z z) { return as(z, right(sinh_of(left(parts(z))))); }
template <class Z> HDPP_HD Z ccos(Z z) { return as(z, cosh_of(left(parts(z)))); }
template <class Z> HDPP_HD Z ctan(Z z) { return as(z, right(tanh_of(left(parts(z))))); }
template <class Z> HDPP_HD Z casin(Z z) { return as(z, asin_of(parts(z))); }
template <class Z> HDPP_HD Z cacos(Z z) { return as(z, acos_of(parts(z))); }
template <class Z> HDPP_HD Z catan(Z z) { return as(z, right(atanh_of(left(parts(z))))); }
template <class Z> HDPP_HD Z casinh(Z z) { return as(z, right(asin_of(left(parts(z))))); }
template <class Z> HDPP_HD Z catanh(Z z) { return as(z, atanh_of(parts(z))); }
template <class Z> HDPP_HD Z cacosh(Z z) {
  const Pair angle = acos_of(parts(z));
  return as(z, {__builtin_fabs(angle.im), __builtin_copysign(angle.re, double(__imag__ z))});
}
template <class Z> HDPP_HD Z cpow(Z z, Z power) {
  const Pair log = log_of(parts(z)), w = parts(power);
  if (is_infinite(log.re) && log.re < 0 && w.re > 0) return as(z, {0, 0});
  return as(z, exp_of({w.re * log.re - w.im * log.im, w.re * log.im + w.im * log.re}));
}

} }
