// The bit builtins that nvcc lacks.
namespace __hdpp { namespace bits {

typedef unsigned long long u64;
__extension__ typedef unsigned __int128 u128;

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
HDPP_HD constexpr u128 bswap128(u128 x) { return u128(bswap64(u64(x))) << 64 | bswap64(u64(x >> 64)); }

// The forms for an integer of any width.
template <class T> HDPP_HD constexpr u64 high(T x) { return u64(u128(x) >> 64); }
template <class T> HDPP_HD constexpr int popcountg(T x) { return __builtin_popcountll(u64(x)) + __builtin_popcountll(high(x)); }
template <class T> HDPP_HD constexpr int parityg(T x) { return popcountg(x) & 1; }
template <class T> HDPP_HD constexpr int clzg(T x, int if_zero = 0) {
  return !x ? if_zero : (high(x) ? __builtin_clzll(high(x)) : 64 + __builtin_clzll(u64(x))) - int(128 - 8 * sizeof x);
}
template <class T> HDPP_HD constexpr int ctzg(T x, int if_zero = 0) {
  return !x ? if_zero : u64(x) ? ctzll(u64(x)) : 64 + ctzll(high(x));
}
template <class T> HDPP_HD constexpr int ffsg(T x) { return ctzg(x, -1) + 1; }
template <class T> HDPP_HD constexpr int clrsbg(T x) { return clzg(T(x < 0 ? ~x : x), 8 * sizeof x) - 1; }

} }
