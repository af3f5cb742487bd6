// Floating-point numbers from text, rounded to nearest, with glibc's answers in the C locale.
namespace __hdpp { namespace reals { inline namespace HDPP_VARIANT {

typedef unsigned long long u64;
using ::__hdpp::decimal::Decimal;
using ::__hdpp::numbers::digit;

// The value is `bits` times two to the power `exponent`, or a little more if it is not exact.
struct Binary {
  u64 bits;
  long exponent;
  bool is_exact;
};

HDPP_HD inline u64 rounded(u64 bits, long dropped, bool &is_exact) {
  if (dropped > 64) return is_exact = false, 0;
  const u64 kept = dropped == 64 ? 0 : bits >> dropped, rest = bits << (64 - dropped), half = 1ull << 63;
  const bool goes_up = rest > half || (rest == half && (!is_exact || kept % 2));
  is_exact &= !rest;
  return kept + goes_up;
}

// The representation, with no sign, in a format with so many bits of precision and this largest exponent.
HDPP_HD inline u64 encode(Binary number, int precision, int largest) {
  if (!number.bits) return 0;
  for (; !(number.bits >> 63); number.exponent--) number.bits <<= 1;
  const long biased = number.exponent + 63 + largest;
  const u64 infinity = u64(2 * largest + 1) << (precision - 1);
  bool is_exact = number.is_exact;
  const bool is_tiny = biased + long(rounded(number.bits, 64 - precision, is_exact) >> precision) < 1;
  const u64 significand = rounded(number.bits, 64 - precision + (biased < 1 ? 1 - biased : 0), number.is_exact);
  // The leading bit adds one to the exponent.
  const u64 all = biased > 2 * largest ? infinity : (u64(biased < 1 ? 0 : biased - 1) << (precision - 1)) + significand;
  if (all >= infinity || (is_tiny && !number.is_exact)) HDPP_SET_ERRNO(34);
  return all < infinity ? all : infinity;
}

// Crosses the word, which is in lower case, if it is there in any case.
HDPP_HD inline bool eat(const char *&at, const char *word) {
  int length = 0;
  for (; word[length]; length++)
    if ((at[length] | 32) != word[length]) return false;
  return at += length, true;
}

HDPP_HD inline long exponent_after(const char *&at, char letter) {
  if ((*at | 32) != letter) return 0;
  const char *next = at + 1 + (at[1] == '-' || at[1] == '+');
  const bool is_negative = at[1] == '-';
  long value = 0;
  for (; digit(*next) < 10; at = ++next) value = value < 1l << 40 ? value * 10 + digit(*next) : value;
  return is_negative ? -value : value;
}

HDPP_HD inline bool starts_number(const char *at, int base) { return digit(at[*at == '.']) < base; }

HDPP_HD inline Binary hexadecimal(const char *&at) {
  Binary number = {0, 0, true};
  for (bool is_fraction = false; digit(*at) < 16 || (*at == '.' && !is_fraction); at++) {
    if (*at == '.') is_fraction = true;
    else if (number.bits >> 60) number.is_exact &= *at == '0', number.exponent += 4 * !is_fraction;
    else number.bits = number.bits * 16 + digit(*at), number.exponent -= 4 * is_fraction;
  }
  number.exponent += exponent_after(at, 'p');
  return number;
}

HDPP_HD inline Binary from_decimal(const char *&at) {
  Decimal number(0);
  long point = 0;
  for (bool is_fraction = false; digit(*at) < 10 || (*at == '.' && !is_fraction); at++) {
    if (*at == '.') is_fraction = true;
    else if (number.count || *at != '0') number.append(digit(*at)), point += !is_fraction;
    else point -= is_fraction;
  }
  point += exponent_after(at, 'e');
  number.trim();
  if (!number.count || point > 400 || point < -400) return {number.count != 0, 4 * point, !number.count};
  // It is scaled until 19 digits stand before the point: at least 59 bits, and at most 64.
  long exponent = 0;
  for (number.point = int(point); number.point != 19;) {
    const int bits = 3 * (19 - number.point);
    number.scale(bits), exponent -= bits;
  }
  u64 bits = 0;
  for (int place = 0; place < 19; place++) bits = bits * 10 + number.digit(place);
  return {bits, exponent, number.count <= 19 && !number.is_cut};
}

HDPP_HD __attribute__((noinline)) inline u64 scan(const char *text, char **end, int width, int precision, int largest) {
  const char *at = text;
  while (::__hdpp::ctype::isspace(*at)) at++;
  const u64 sign = u64(*at == '-') << (width - 1), infinity = u64(2 * largest + 1) << (precision - 1), quiet = 1ull << (precision - 2);
  at += *at == '-' || *at == '+';
  u64 bits = 0;
  if (eat(at, "inf")) {
    eat(at, "inity"), bits = infinity;
  } else if (eat(at, "nan")) {
    const char *close = at + (*at == '(');
    while (*at == '(' && (digit(*close) < 36 || *close == '_')) close++;
    bits = infinity | quiet;
    if (*at == '(' && *close == ')') {
      char *last;
      const u64 payload = ::__hdpp::numbers::strtoull(at + 1, &last, 0);
      bits |= last == close ? payload & (quiet - 1) : 0, at = close + 1;
    }
  } else if (at[0] == '0' && (at[1] | 32) == 'x' && starts_number(at + 2, 16)) {
    bits = encode(hexadecimal(at += 2), precision, largest);
  } else if (starts_number(at, 10)) {
    bits = encode(from_decimal(at), precision, largest);
  } else {
    at = text;
  }
  if (end) *end = const_cast<char *>(at);
  return at == text ? 0 : sign | bits;
}

HDPP_HD inline double strtod(const char *text, char **end) {
  const u64 bits = scan(text, end, 64, 53, 1023);
  double value;
  return __builtin_memcpy(&value, &bits, sizeof value), value;
}
HDPP_HD inline float strtof(const char *text, char **end) {
  const unsigned bits = unsigned(scan(text, end, 32, 24, 127));
  float value;
  return __builtin_memcpy(&value, &bits, sizeof value), value;
}
HDPP_HD inline long double strtold(const char *text, char **end) { return reals::strtod(text, end); }
HDPP_HD inline double atof(const char *text) { return reals::strtod(text, nullptr); }

} } }
