// Checked arithmetic, exact for operands of any integer type: a number is a sign and 128 bits of magnitude.
namespace __hdpp { namespace arithmetic {

typedef unsigned long long u64;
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

} }
