// `snprintf` and its kin, with glibc's answers in the C locale.
namespace __hdpp { namespace formatting {

typedef decltype(sizeof 0) size;
typedef unsigned long long u64;
using ::__hdpp::decimal::Decimal;

// Counts all characters, and stores those that fit before the final null.
struct Buffer {
  char *start;
  size room, count;
  HDPP_HD void put(char c) { if (++count < room) start[count - 1] = c; }
};

struct Specification {
  bool is_left, has_plus, has_space, is_alternate, has_zeros;
  // A negative precision is none.
  int width, precision;
  char conversion, fill;

  HDPP_HD char sign(bool is_negative) const { return is_negative ? '-' : has_plus ? '+' : has_space ? ' ' : 0; }
  HDPP_HD bool is_upper() const { return conversion < 'a'; }
  HDPP_HD char letter(char lower) const { return is_upper() ? lower - 32 : lower; }
  HDPP_HD char digit(int value) const { return value < 10 ? '0' + value : letter('a' + value - 10); }
};

// One field, from its sign and its prefix to the padding after it. `length` is that of what comes between.
template <class Sink> struct Field {
  Sink &sink;
  const Specification &how;
  long padding;

  HDPP_HD Field(Sink &sink, const Specification &how, long length, char sign = 0, char base = 0, bool may_have_zeros = false)
      : sink(sink), how(how), padding(how.width - length - !!sign - 2 * !!base) {
    const bool is_inside = how.has_zeros && may_have_zeros && !how.is_left;
    if (!how.is_left && !is_inside) pad(how.fill ? how.fill : ' ');
    if (sign) sink.put(sign);
    if (base) sink.put('0'), sink.put(base);
    if (is_inside) pad(how.fill ? how.fill : '0');
  }
  HDPP_HD ~Field() { pad(how.fill ? how.fill : ' '); }
  HDPP_HD void pad(char with) { for (; padding > 0; padding--) sink.put(with); }
};

template <class Sink, class Char> HDPP_HD void put_text(Sink &sink, const Specification &how, const Char *text, long length) {
  const Field<Sink> field(sink, how, length);
  for (long at = 0; at < length; at++) sink.put(char(text[at]));
}

template <class Sink, class Char> HDPP_HD void put_string(Sink &sink, const Specification &how, const Char *text) {
  if (!text) return put_text(sink, how, "(null)", how.precision < 0 || how.precision >= 6 ? 6 : 0);
  long length = 0;
  while (length != how.precision && text[length]) length++;
  put_text(sink, how, text, length);
}

template <class Sink> HDPP_HD __attribute__((noinline)) void put_integer(Sink &sink, const Specification &how, u64 magnitude, char sign) {
  const unsigned base = how.conversion == 'o' ? 8 : (how.conversion | 32) == 'x' ? 16 : (how.conversion | 32) == 'b' ? 2 : 10;
  char digits[64];
  int count = 0;
  for (u64 rest = magnitude; rest; rest /= base) digits[count++] = how.digit(int(rest % base));
  int length = how.precision < 0 ? 1 : how.precision;
  if (length <= count) length = count + (how.is_alternate && base == 8);
  const char prefix = how.is_alternate && magnitude && (base == 16 || base == 2) ? how.conversion : 0;
  const Field<Sink> field(sink, how, length, sign, prefix, how.precision < 0);
  while (length--) sink.put(length < count ? digits[length] : '0');
}

HDPP_HD inline int exponent_length(int exponent, int least) {
  int length = 0;
  for (; exponent || length < least; exponent /= 10) length++;
  return length + 2;
}
template <class Sink> HDPP_HD void put_exponent(Sink &sink, char letter, int exponent, int least) {
  sink.put(letter), sink.put(exponent < 0 ? '-' : '+');
  Specification how = {};
  how.precision = least, how.conversion = 'd';
  put_integer(sink, how, exponent < 0 ? -exponent : exponent, 0);
}

// The value is `significand` times two to the power `exponent` - 52.
template <class Sink> HDPP_HD void put_hexadecimal(Sink &sink, const Specification &how, u64 significand, int exponent, char sign) {
  int places = how.precision;
  if (places < 0)
    for (places = 13; places && !(significand >> (52 - 4 * places) & 15);) places--;
  if (places < 13) {
    const u64 unit = 1ull << (52 - 4 * places);
    significand = (significand + unit / 2 - !(significand & unit)) & (0 - unit);
  }
  const bool has_point = places || how.is_alternate;
  const Field<Sink> field(sink, how, 1l + has_point + places + exponent_length(exponent, 1), sign, how.letter('x'), true);
  for (int place = 0; place <= places; place++) {
    sink.put(how.digit(place > 13 ? 0 : int(significand >> (52 - 4 * place) & 15)));
    if (!place && has_point) sink.put('.');
  }
  put_exponent(sink, how.letter('p'), exponent, 1);
}

template <class Sink> HDPP_HD __attribute__((noinline)) void put_real(Sink &sink, const Specification &how, double value) {
  u64 bits;
  __builtin_memcpy(&bits, &value, sizeof bits);
  const char sign = how.sign(bits >> 63), style = how.conversion | 32;
  const int biased = int(bits >> 52 & 0x7ff), exponent = (biased ? biased : 1) - 1023;
  const u64 fraction = bits & ((1ull << 52) - 1), significand = fraction | u64(biased != 0) << 52;
  if (biased == 0x7ff) {
    const Field<Sink> field(sink, how, 3, sign);
    for (const char *word = fraction ? "nan" : "inf"; *word; word++) sink.put(how.letter(*word));
    return;
  }
  if (style == 'a') return put_hexadecimal(sink, how, significand, significand ? exponent : 0, sign);

  Decimal number(significand);
  number.scale(exponent - 52);
  int places = how.precision < 0 ? 6 : how.precision;
  if (style == 'g' && places) places--;
  if (places < 2000) number.round(places + (style == 'f' ? number.point : 1));
  if (!number.count) number.point = 1;
  const int power = number.point - 1;
  const bool is_fixed = style == 'f' || (style == 'g' && power >= -4 && power <= places);
  // The index of the first digit after the point.
  const int point = is_fixed ? number.point : 1;
  if (style == 'g') {
    places += 1 - point;
    if (!how.is_alternate && places > number.count - point) places = number.count > point ? number.count - point : 0;
  }
  const bool has_point = places || how.is_alternate;
  const int whole = point > 0 ? point : 1;
  const Field<Sink> field(sink, how, long(whole) + has_point + places + (is_fixed ? 0 : exponent_length(power, 2)), sign, 0, true);
  for (int at = point - whole; at < point; at++) sink.put('0' + number.digit(at));
  if (has_point) sink.put('.');
  for (int at = 0; at < places; at++) sink.put('0' + number.digit(at < 2000 ? point + at : -1));
  if (!is_fixed) put_exponent(sink, how.letter('e'), power, 2);
}

// Crosses a length modifier. Gives the size of its integer, or 16 for `L`, or zero if there is none.
HDPP_HD inline int modifier(const char *&format) {
  int bytes = 0;
  for (;; format++) switch (*format) {
    case 'h': bytes = bytes ? 1 : 2; break;
    case 'l': case 'j': case 'z': case 't': case 'q': bytes = 8; break;
    case 'L': bytes = 16; break;
    default: return bytes;
  }
}
HDPP_HD inline int number_in(const char *&format) {
  int value = 0;
  for (; *format >= '0' && *format <= '9'; format++) value = value * 10 + (*format - '0');
  return value;
}
HDPP_HD inline void store(void *to, int bytes, u64 value) {
  if (bytes == 1) *static_cast<unsigned char *>(to) = value;
  else if (bytes == 2) *static_cast<unsigned short *>(to) = value;
  else if (bytes == 0) *static_cast<unsigned *>(to) = value;
  else *static_cast<u64 *>(to) = value;
}

// A sink has `put` and `count`.
template <class Sink> HDPP_HD __attribute__((noinline)) int print(Sink &sink, const char *format, __builtin_va_list arguments) {
  for (; *format; format++) {
    if (*format != '%') {
      sink.put(*format);
      continue;
    }
    Specification how = {};
    for (bool is_flag = true; is_flag;) switch (*++format) {
      case '-': how.is_left = true; break;
      case '+': how.has_plus = true; break;
      case ' ': how.has_space = true; break;
      case '#': how.is_alternate = true; break;
      case '0': how.has_zeros = true; break;
      case '\'': break;
      default: is_flag = false;
    }
    how.width = *format == '*' ? (format++, __builtin_va_arg(arguments, int)) : number_in(format);
    if (how.width < 0) how.is_left = true, how.width = -how.width;
    how.precision = *format != '.' ? -1 : *++format == '*' ? (format++, __builtin_va_arg(arguments, int)) : number_in(format);
    const int bytes = modifier(format), unused = bytes >= 8 ? 0 : 64 - 8 * (bytes ? bytes : 4);
    switch (how.conversion = *format) {
      case 'd': case 'i': case 'u': case 'o': case 'x': case 'X': case 'b': case 'B': {
        const u64 high = (bytes >= 8 ? __builtin_va_arg(arguments, u64) : u64(__builtin_va_arg(arguments, unsigned))) << unused;
        const bool is_signed = *format == 'd' || *format == 'i', is_negative = is_signed && high >> 63;
        put_integer(sink, how, (is_negative ? 0 - high : high) >> unused, is_signed ? how.sign(is_negative) : 0);
        break;
      }
      case 'e': case 'E': case 'f': case 'F': case 'g': case 'G': case 'a': case 'A':
        put_real(sink, how, bytes == 16 ? double(__builtin_va_arg(arguments, long double)) : __builtin_va_arg(arguments, double));
        break;
      case 'c': {
        const char c = char(__builtin_va_arg(arguments, int));
        put_text(sink, how, &c, 1);
        break;
      }
      case 's':
        if (bytes) put_string(sink, how, __builtin_va_arg(arguments, const wchar_t *));
        else put_string(sink, how, __builtin_va_arg(arguments, const char *));
        break;
      case 'p': {
        const u64 address = u64(__builtin_va_arg(arguments, void *));
        how.conversion = 'x', how.is_alternate = true;
        address ? put_integer(sink, how, address, how.sign(false)) : put_text(sink, how, "(nil)", 5);
        break;
      }
      case 'n': store(__builtin_va_arg(arguments, void *), bytes, sink.count); break;
      case '%': sink.put('%'); break;
      default: HDPP_STOP("this format is not one of C's"); return -1;
    }
  }
  return int(sink.count);
}

HDPP_HD inline int vsnprintf(char *to, size room, const char *format, __builtin_va_list arguments) {
  Buffer buffer = {to, room, 0};
  const int count = print(buffer, format, arguments);
  if (room) to[buffer.count < room ? buffer.count : room - 1] = 0;
  return count;
}
HDPP_HD inline int vsprintf(char *to, const char *format, __builtin_va_list arguments) {
  return formatting::vsnprintf(to, ~size(0), format, arguments);
}
HDPP_HD inline int snprintf(char *to, size room, const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  const int count = formatting::vsnprintf(to, room, format, arguments);
  __builtin_va_end(arguments);
  return count;
}
HDPP_HD inline int sprintf(char *to, const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  const int count = formatting::vsprintf(to, format, arguments);
  __builtin_va_end(arguments);
  return count;
}

// What `localeconv` gives. The caller names the type, which is declared later.
template <class Conventions> HDPP_HD Conventions *conventions() {
  static char point[] = ".", none[] = "";
  static Conventions own = {point, none, none, none, none, none, none, none, none, none,
                            127, 127, 127, 127, 127, 127, 127, 127, 127, 127, 127, 127, 127, 127};
  return &own;
}

} }
