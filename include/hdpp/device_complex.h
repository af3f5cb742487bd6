// GNU's complex numbers, which `std::complex` wraps. nvcc calls the host for all their arithmetic.
// In `z *= w`, lowering puts `Take() =` before `w`, so that these operators apply.
namespace __hdpp { namespace complex {

template <class T> struct Parts {
  T re, im;
  template <class Z> HDPP_HD constexpr operator Z() const {
    return Z{static_cast<decltype(+__real__ Z())>(re), static_cast<decltype(+__real__ Z())>(im)};
  }
};
struct Take {
  template <class Z> HDPP_HD constexpr auto operator=(const Z &z) const -> Parts<decltype(+__real__ z)> {
    return {__real__ z, sizeof(z) == sizeof(__real__ z) ? decltype(+__real__ z)() : __imag__ z};
  }
};

template <class Z, class T> HDPP_HD HDPP_CONSTEXPR14 Z &set(Z &z, T re, T im) { return z = Parts<T>{re, im}.operator Z(); }
template <class Z, class T> HDPP_HD HDPP_CONSTEXPR14 Z &operator+=(Z &z, Parts<T> w) {
  return set(z, __real__ z + w.re, __imag__ z + w.im);
}
template <class Z, class T> HDPP_HD HDPP_CONSTEXPR14 Z &operator-=(Z &z, Parts<T> w) {
  return set(z, __real__ z - w.re, __imag__ z - w.im);
}
template <class Z, class T> HDPP_HD HDPP_CONSTEXPR14 Z &operator*=(Z &z, Parts<T> w) {
  const auto a = __real__ z, b = __imag__ z;
  return w.im == 0 ? set(z, a * w.re, b * w.re) : set(z, a * w.re - b * w.im, a * w.im + b * w.re);
}
// Dividing through by the larger part keeps the intermediate values in range.
template <class Z, class T> HDPP_HD HDPP_CONSTEXPR14 Z &operator/=(Z &z, Parts<T> w) {
  const auto a = __real__ z, b = __imag__ z;
  if (w.im == 0) return set(z, a / w.re, b / w.re);
  const bool is_flat = (w.re < 0 ? -w.re : w.re) >= (w.im < 0 ? -w.im : w.im);
  const auto ratio = is_flat ? w.im / w.re : w.re / w.im, scale = is_flat ? w.re + w.im * ratio : w.re * ratio + w.im;
  return is_flat ? set(z, (a + b * ratio) / scale, (b - a * ratio) / scale)
                 : set(z, (a * ratio + b) / scale, (b * ratio - a) / scale);
}

// These compute in `double`, for `float` too.
template <class Z> HDPP_HD Z cexp(Z z) {
  const double length = __builtin_exp(__real__ z);
  return set(z, length * __builtin_cos(__imag__ z), length * __builtin_sin(__imag__ z));
}
template <class Z> HDPP_HD Z clog(Z z) {
  return set(z, __builtin_log(__builtin_hypot(__real__ z, __imag__ z)), __builtin_atan2(__imag__ z, __real__ z));
}
template <class Z> HDPP_HD Z csqrt(Z z) {
  const double x = __real__ z, y = __imag__ z, large = __builtin_sqrt(__builtin_fabs(x) / 2 + __builtin_hypot(x, y) / 2);
  const double small = large == 0 ? 0 : __builtin_fabs(y) / (2 * large);
  return set(z, x < 0 ? small : large, __builtin_copysign(x < 0 ? large : small, y));
}
template <class Z> HDPP_HD Z csin(Z z) {
  const double x = __real__ z, y = __imag__ z;
  return set(z, __builtin_sin(x) * __builtin_cosh(y), __builtin_cos(x) * __builtin_sinh(y));
}
template <class Z> HDPP_HD Z ccos(Z z) {
  const double x = __real__ z, y = __imag__ z;
  return set(z, __builtin_cos(x) * __builtin_cosh(y), -__builtin_sin(x) * __builtin_sinh(y));
}

} }
