// What lowered code calls on the device. It stands before everything else in a unit, so it includes nothing.
// hdpp replaces the three names in capitals and drops whole-line comments; nothing else is preprocessed.
namespace __hdpp {

typedef unsigned long long u64;
typedef decltype(sizeof 0) size;

// Stopping a kernel.
HDPP_HD __attribute__((noreturn)) inline void trap() { asm volatile("trap;"); __builtin_unreachable(); }
HDPP_HD __attribute__((noreturn)) inline void abort() { trap(); }
template <unsigned Site> HDPP_HD __attribute__((noreturn, always_inline)) inline void fault() {
  asm volatile("HDPP_MARKER" ::"n"(Site));
  trap();
}
template <class T> HDPP_HD T unreachable() { trap(); }
template <unsigned Site, class T, class Operand> HDPP_HD T failed_cast(Operand &&) { fault<Site>(); }

// Marks a call, so that the PTX shows whether the optimiser keeps the path to it.
template <unsigned Site> HDPP_HD __attribute__((always_inline)) inline int mark_now() {
  asm volatile("// hdpp_site %0" ::"n"(Site));
  return 0;
}
template <unsigned Site> HDPP_HD __attribute__((always_inline)) constexpr int mark() {
  return __builtin_is_constant_evaluated() ? 0 : mark_now<Site>();
}

// A device copy of a constant that cannot be `__device__`.
template <class T> struct Copy { T value; HDPP_HD constexpr Copy(const T &from) : value(from) {} };
template <class T> struct Plain { typedef T type; };
template <class T> struct Plain<const T> { typedef T type; };
template <class T> HDPP_HD HDPP_CONSTEXPR14 void assign(T &to, const T &from) { to = from; }
template <class T, size N> HDPP_HD HDPP_CONSTEXPR14 void assign(T (&to)[N], const T (&from)[N]) {
  for (size i = 0; i < N; ++i) assign(to[i], from[i]);
}
template <class T, size N> struct Copy<T[N]> {
  T value[N];
  HDPP_HD HDPP_CONSTEXPR14 Copy(const T (&from)[N]) : value() { assign(value, from); }
};
template <class T, T &Constant> HDPP_HD T &static_copy() {
  static constexpr Copy<typename Plain<T>::type> copy(Constant);
  return copy.value;
}
template <class T, T &Constant> HDPP_HD HDPP_CONSTEXPR14 Copy<typename Plain<T>::type> temporary_copy() {
  constexpr Copy<typename Plain<T>::type> copy(Constant);
  return copy;
}
// Naming the constant itself, even for the compiler's evaluation alone, would be a use of a host variable.
template <class T, T &Constant>
HDPP_HD constexpr T &copy(const Copy<typename Plain<T>::type> &temporary = temporary_copy<T, Constant>()) {
  return __builtin_is_constant_evaluated() ? temporary.value : static_copy<T, Constant>();
}

// A tag has no value to copy, however it is constructed.
template <class T> HDPP_HD T &empty_object() {
  static_assert(__is_empty(T), "this constant is filled at run time, so the device has no copy of it");
  alignas(T) static char storage[sizeof(T)];
  return *reinterpret_cast<T *>(storage);
}

// A use of an array element's destructor that is never carried out.
template <class T> HDPP_HD HDPP_CONSTEXPR14 void use_destructor(T &object) { if (false) object.~T(); }
template <class T, size N> HDPP_HD HDPP_CONSTEXPR14 void use_destructor(T (&array)[N]) { use_destructor(array[0]); }

// Bits.
HDPP_HD constexpr int clzl(unsigned long x) { return __builtin_clzll(x); }
HDPP_HD constexpr int ctzll(u64 x) { return __builtin_popcountll(~x & (x - 1)); }
HDPP_HD constexpr int ctzl(unsigned long x) { return ctzll(x); }
HDPP_HD constexpr int ctz(unsigned x) { return __builtin_popcount(~x & (x - 1)); }
HDPP_HD constexpr int popcountl(unsigned long x) { return __builtin_popcountll(x); }
HDPP_HD constexpr int parity(unsigned x) { return __builtin_popcount(x) & 1; }
HDPP_HD constexpr int parityll(u64 x) { return __builtin_popcountll(x) & 1; }
HDPP_HD constexpr int parityl(unsigned long x) { return parityll(x); }
HDPP_HD constexpr int ffsl(long x) { return x ? ctzll(x) + 1 : 0; }
HDPP_HD constexpr int clrsbll(long long x) { return __builtin_clzll(u64(x ^ (x >> 63)) << 1 | 1); }
HDPP_HD constexpr int clrsbl(long x) { return clrsbll(x); }
HDPP_HD constexpr int clrsb(int x) { return clrsbll(x) - 32; }
HDPP_HD constexpr unsigned short bswap16(unsigned short x) { return static_cast<unsigned short>(x << 8 | x >> 8); }
HDPP_HD constexpr unsigned bswap32(unsigned x) { return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24; }
HDPP_HD constexpr unsigned long bswap64(unsigned long x) {
  return u64(bswap32(unsigned(x))) << 32 | bswap32(unsigned(x >> 32));
}

// Checked arithmetic, exact for operands of any integer type: a number is a sign and 128 bits of magnitude.
__extension__ typedef unsigned __int128 u128;
struct Exact { bool negative; u128 magnitude; bool lost; };
template <class T> HDPP_HD constexpr Exact exact(T x) {
  return x > 0 || x == 0 ? Exact{false, u128(x), false} : Exact{true, u128(0) - u128(x), false};
}
HDPP_HD constexpr Exact sum(Exact a, Exact b) {
  return a.negative == b.negative ? Exact{a.negative, a.magnitude + b.magnitude, a.magnitude + b.magnitude < a.magnitude}
         : a.magnitude < b.magnitude ? Exact{b.negative, b.magnitude - a.magnitude, false}
                                     : Exact{a.negative, a.magnitude - b.magnitude, false};
}
template <class R> HDPP_HD HDPP_CONSTEXPR14 bool store(Exact x, R *result) {
  *result = R(x.negative ? u128(0) - x.magnitude : x.magnitude);
  const Exact stored = exact(*result);
  return x.lost || stored.magnitude != x.magnitude || (x.magnitude != 0 && stored.negative != x.negative);
}
template <class A, class B, class R> HDPP_HD HDPP_CONSTEXPR14 bool add_overflow(A a, B b, R *result) {
  return store(sum(exact(a), exact(b)), result);
}
template <class A, class B, class R> HDPP_HD HDPP_CONSTEXPR14 bool sub_overflow(A a, B b, R *result) {
  return store(sum(exact(a), Exact{!exact(b).negative, exact(b).magnitude, false}), result);
}
template <class A, class B, class R> HDPP_HD HDPP_CONSTEXPR14 bool mul_overflow(A a, B b, R *result) {
  const Exact x = exact(a), y = exact(b);
  const bool lost = sizeof(A) + sizeof(B) > 16 && x.magnitude != 0 && y.magnitude > ~u128(0) / x.magnitude;
  return store(Exact{x.negative != y.negative, x.magnitude * y.magnitude, lost}, result);
}
template <class A, class B, class R> HDPP_HD HDPP_CONSTEXPR14 bool add_as_result(A a, B b, R *result) {
  return add_overflow(R(a), R(b), result);
}
template <class A, class B, class R> HDPP_HD HDPP_CONSTEXPR14 bool sub_as_result(A a, B b, R *result) {
  return sub_overflow(R(a), R(b), result);
}
template <class A, class B, class R> HDPP_HD HDPP_CONSTEXPR14 bool mul_as_result(A a, B b, R *result) {
  return mul_overflow(R(a), R(b), result);
}

// x86's addition and subtraction with carry.
template <class T> HDPP_HD inline unsigned char with_carry(u128 exact, T *result) {
  *result = T(exact);
  return exact >> 8 * sizeof(T) != 0;
}
HDPP_HD inline unsigned char ia32_addcarryx_u32(unsigned char carry, unsigned a, unsigned b, unsigned *result) {
  return with_carry(u128(a) + b + (carry != 0), result);
}
HDPP_HD inline unsigned char ia32_addcarryx_u64(unsigned char carry, u64 a, u64 b, u64 *result) {
  return with_carry(u128(a) + b + (carry != 0), result);
}
HDPP_HD inline unsigned char ia32_sbb_u32(unsigned char borrow, unsigned a, unsigned b, unsigned *result) {
  return with_carry(u128(a) - b - (borrow != 0), result);
}
HDPP_HD inline unsigned char ia32_sbb_u64(unsigned char borrow, u64 a, u64 b, u64 *result) {
  return with_carry(u128(a) - b - (borrow != 0), result);
}

// Floating-point comparisons; the device raises no exceptions, so the plain operators do.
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

// Hints.
HDPP_HD constexpr long expect_with_probability(long value, long, double) { return value; }
HDPP_HD inline void prefetch(const volatile void *, int = 0, int = 0) {}

// Memory and strings. The overloads for `char` can run at compile time, as gcc's builtins can.
HDPP_HD inline void *memmove(void *to, const void *from, size n) {
  char *target = static_cast<char *>(to);
  const char *source = static_cast<const char *>(from);
  if (size(target) - size(source) >= n) for (size i = 0; i < n; ++i) target[i] = source[i];
  else while (n--) target[n] = source[n];
  return to;
}
HDPP_HD HDPP_CONSTEXPR14 int memcmp(const char *a, const char *b, size n) {
  for (size i = 0; i < n; ++i)
    if (a[i] != b[i]) return static_cast<unsigned char>(a[i]) - static_cast<unsigned char>(b[i]);
  return 0;
}
HDPP_HD inline int memcmp(const void *a, const void *b, size n) {
  return memcmp(static_cast<const char *>(a), static_cast<const char *>(b), n);
}
HDPP_HD inline void *memchr(const void *bytes, int wanted, size n) {
  for (const char *at = static_cast<const char *>(bytes); n--; ++at)
    if (*at == char(wanted)) return const_cast<char *>(at);
  return nullptr;
}
HDPP_HD HDPP_CONSTEXPR14 size strlen(const char *text) {
  size n = 0;
  while (text[n]) ++n;
  return n;
}
HDPP_HD HDPP_CONSTEXPR14 int strncmp(const char *a, const char *b, size n) {
  for (size i = 0; i < n && (a[i] || b[i]); ++i)
    if (a[i] != b[i]) return static_cast<unsigned char>(a[i]) - static_cast<unsigned char>(b[i]);
  return 0;
}
HDPP_HD HDPP_CONSTEXPR14 int strcmp(const char *a, const char *b) { return strncmp(a, b, size(-1)); }

}
