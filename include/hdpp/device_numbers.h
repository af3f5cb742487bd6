// Integers from text, in the C locale.
namespace __hdpp { namespace numbers { inline namespace HDPP_VARIANT {

typedef unsigned long long u64;

HDPP_HD constexpr int digit(char c) {
  return ::__hdpp::ctype::isdigit(c) ? c - '0' : ::__hdpp::ctype::isalpha(c) ? (c | 32) - 'a' + 10 : 36;
}

struct Scanned { bool negative, overflowed; u64 magnitude; };
HDPP_HD inline Scanned scan(const char *text, char **end, int base) {
  Scanned number = {false, false, 0};
  if (base < 0 || base == 1 || base > 36) return HDPP_SET_ERRNO(22), number;
  const char *at = text;
  while (::__hdpp::ctype::isspace(*at)) ++at;
  if (*at == '-' || *at == '+') number.negative = *at++ == '-';
  if ((base == 0 || base == 16) && at[0] == '0' && (at[1] | 32) == 'x' && digit(at[2]) < 16) at += 2, base = 16;
  if (base == 0) base = *at == '0' ? 8 : 10;
  const u64 most = ~0ull / base;
  for (; digit(*at) < base; text = ++at) {
    const u64 shifted = number.magnitude * base;
    number.overflowed |= number.magnitude > most || shifted + digit(*at) < shifted;
    number.magnitude = shifted + digit(*at);
  }
  if (end) *end = const_cast<char *>(text);
  return number;
}

HDPP_HD inline u64 strtoull(const char *text, char **end, int base) {
  const Scanned number = scan(text, end, base);
  if (number.overflowed) HDPP_SET_ERRNO(34);
  return number.overflowed ? ~0ull : number.negative ? 0 - number.magnitude : number.magnitude;
}
HDPP_HD inline long long strtoll(const char *text, char **end, int base) {
  const Scanned number = scan(text, end, base);
  const u64 limit = (~0ull >> 1) + number.negative;
  const u64 magnitude = number.overflowed || number.magnitude > limit ? limit : number.magnitude;
  if (number.overflowed || number.magnitude > limit) HDPP_SET_ERRNO(34);
  return static_cast<long long>(number.negative ? 0 - magnitude : magnitude);
}
HDPP_HD inline unsigned long strtoul(const char *text, char **end, int base) { return strtoull(text, end, base); }
HDPP_HD inline long strtol(const char *text, char **end, int base) { return strtoll(text, end, base); }
HDPP_HD inline long long atoll(const char *text) { return strtoll(text, nullptr, 10); }
HDPP_HD inline long atol(const char *text) { return atoll(text); }
HDPP_HD inline int atoi(const char *text) { return int(atoll(text)); }

// `div` and its kin. The caller names the result's type, which is declared later.
template <class Result, class T> HDPP_HD Result divide(T dividend, T divisor) { return {dividend / divisor, dividend % divisor}; }

HDPP_HD inline int rand_r(unsigned *state) {
  int value = 0;
  for (int part = 0; part < 3; part++) *state = *state * 1103515245 + 12345, value = value << 10 ^ (*state >> 16 & (part ? 1023 : 2047));
  return value;
}

} } }
