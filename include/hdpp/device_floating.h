// The floating-point builtins that nvcc lacks. On the device, `long double` is `double`.
namespace __hdpp { namespace floating {

// Comparisons; the device raises no exceptions, so the plain operators do.
template <class A, class B> HDPP_HD constexpr bool isgreater(A a, B b) { return a > b; }
template <class A, class B> HDPP_HD constexpr bool isgreaterequal(A a, B b) { return a >= b; }
template <class A, class B> HDPP_HD constexpr bool isless(A a, B b) { return a < b; }
template <class A, class B> HDPP_HD constexpr bool islessequal(A a, B b) { return a <= b; }
template <class A, class B> HDPP_HD constexpr bool islessgreater(A a, B b) { return a < b || a > b; }
template <class A, class B> HDPP_HD constexpr bool isunordered(A a, B b) { return a != a || b != b; }
template <class T> HDPP_HD constexpr int isinf_sign(T x) { return x == x && x - x != x - x ? (x < 0 ? -1 : 1) : 0; }
template <class T> HDPP_HD constexpr bool isnormal(T x) {
  return x - x == 0 && (x < 0 ? -x : x) >= (sizeof(T) == 4 ? 1.1754943508222875e-38 : 2.2250738585072014e-308);
}
template <class T> HDPP_HD constexpr int fpclassify(int nan, int infinite, int normal, int subnormal, int zero, T x) {
  return x != x ? nan : isinf_sign(x) ? infinite : isnormal(x) ? normal : x == 0 ? zero : subnormal;
}

// Tests for one type, which first convert their operand.
HDPP_HD constexpr int isnanl(double x) { return x != x; }
HDPP_HD constexpr int isnanf(float x) { return x != x; }
HDPP_HD constexpr int isinfl(double x) { return isinf_sign(x) != 0; }
HDPP_HD constexpr int isinff(float x) { return isinf_sign(x) != 0; }
HDPP_HD constexpr int finite(double x) { return x - x == 0; }
HDPP_HD constexpr int finitel(double x) { return finite(x); }
HDPP_HD constexpr int finitef(float x) { return finite(x); }
HDPP_HD inline int signbitl(double x) { return __builtin_signbit(x); }
HDPP_HD inline int signbitf(float x) { return __builtin_signbit(x); }

HDPP_HD inline double nexttoward(double x, double to) { return __builtin_nextafter(x, to); }
HDPP_HD inline float nexttowardf(float x, double to) {
  if (to != to || x == to) return float(to);
  return __builtin_nextafterf(x, x < to ? __builtin_inff() : -__builtin_inff());
}
template <class T> HDPP_HD T modfl(double x, T *whole) {
  double part;
  const double fraction = __builtin_modf(x, &part);
  *whole = part;
  return fraction;
}

// What `std::abs` and `std::arg` of a `std::complex` call.
template <class Z> HDPP_HD double cabs(const Z &z) { return __builtin_hypot(__real__ z, __imag__ z); }
template <class Z> HDPP_HD float cabsf(const Z &z) { return __builtin_hypotf(__real__ z, __imag__ z); }
template <class Z> HDPP_HD double carg(const Z &z) { return __builtin_atan2(__imag__ z, __real__ z); }
template <class Z> HDPP_HD float cargf(const Z &z) { return __builtin_atan2f(__imag__ z, __real__ z); }

} }
