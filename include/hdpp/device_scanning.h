// `sscanf`, with glibc's answers in the C locale.
namespace __hdpp { namespace scanning { inline namespace HDPP_VARIANT {

using ::__hdpp::ctype::isspace;
using ::__hdpp::numbers::digit;

// Whether the set that starts after a `[` has the character. Moves `set` to its `]`.
HDPP_HD inline bool has(const char *&set, unsigned char c) {
  const bool is_inverse = *set == '^';
  const char *const first = set += is_inverse;
  bool found = false;
  for (; *set && (*set != ']' || set == first); set++) {
    const unsigned char low = set[-1], high = set[1];
    found |= *set == '-' && set != first && high && high != ']' && low <= high ? low <= c && c <= high : (unsigned char)*set == c;
  }
  return found != is_inverse;
}

// Reads a number of at most `width` characters, and gives how many it has taken. `to` may be null.
HDPP_HD inline long number(const char *text, int width, char conversion, int bytes, void *to) {
  const int longest = 400;
  char field[longest + 1], *end;
  int length = 0;
  for (; length < width && length < longest && text[length]; length++) field[length] = text[length];
  field[length] = 0;
  const char *const start = length == width ? field : text, lower = conversion | 32;
  if (lower == 'a' || (lower >= 'e' && lower <= 'g')) {
    const double value = bytes ? ::__hdpp::reals::strtod(start, &end) : ::__hdpp::reals::strtof(start, &end);
    if (end == start) return 0;
    // An exponent that has no digits is taken too.
    const bool is_finite = digit(end[-1]) < 10 || end[-1] == '.';
    bool has_exponent = false;
    for (const char *at = start; at != end; at++) has_exponent |= (*at | 32) == 'e' || (*at | 32) == 'x';
    if (is_finite && !has_exponent && (*end | 32) == 'e') end += 1 + (end[1] == '-' || end[1] == '+');
    if (to && bytes == 16) *static_cast<long double *>(to) = value;
    else if (to && bytes) *static_cast<double *>(to) = value;
    else if (to) *static_cast<float *>(to) = float(value);
    return end - start;
  }
  const int base = lower == 'i' ? 0 : lower == 'o' ? 8 : lower == 'x' || lower == 'p' ? 16 : 10;
  const unsigned long long value =
      lower == 'd' || lower == 'i' ? ::__hdpp::numbers::strtoll(start, &end, base) : ::__hdpp::numbers::strtoull(start, &end, base);
  // And so is a prefix that has none.
  if (base % 16 == 0 && end == start + 1 + (*start == '-' || *start == '+') && end[-1] == '0' && (*end | 32) == 'x') end++;
  if (to && end != start) ::__hdpp::formatting::store(to, lower == 'p' ? 8 : bytes, value);
  return end - start;
}

HDPP_HD __attribute__((noinline)) inline int vsscanf(const char *text, const char *format, __builtin_va_list arguments) {
  const char *at = text;
  int assigned = 0;
  for (; *format; format++) {
    if (isspace(*format)) {
      while (isspace(*at)) at++;
      continue;
    }
    if (*format != '%' || *++format == '%') {
      while (*format == '%' && isspace(*at)) at++;
      if (*at != *format) return *at || assigned ? assigned : -1;
      at++;
      continue;
    }
    const bool is_dropped = *format == '*';
    int width = ::__hdpp::formatting::number_in(format += is_dropped);
    const int bytes = ::__hdpp::formatting::modifier(format);
    const char conversion = *format;
    void *const to = is_dropped ? nullptr : __builtin_va_arg(arguments, void *);
    if (conversion == 'n') {
      if (to) ::__hdpp::formatting::store(to, bytes, at - text);
      continue;
    }
    while (conversion != 'c' && conversion != '[' && isspace(*at)) at++;
    if (!*at) return assigned ? assigned : -1;
    if (!width) width = conversion == 'c' ? 1 : 0x7fffffff;
    long length = 0;
    if (conversion == 'c' || conversion == 's' || conversion == '[') {
      const char *const set = format + 1;
      for (; length < width && at[length]; length++)
        if (conversion == '[' ? !has(format = set, at[length]) : conversion == 's' && isspace(at[length])) break;
      for (long place = 0; to && length && place < length + (conversion != 'c'); place++) {
        const char c = place < length ? at[place] : 0;
        bytes ? void(static_cast<wchar_t *>(to)[place] = c) : void(static_cast<char *>(to)[place] = c);
      }
    } else {
      length = number(at, width, conversion, bytes, to);
    }
    if (!length || !*format) break;
    at += length, assigned += !is_dropped;
  }
  return assigned;
}

HDPP_HD inline int sscanf(const char *text, const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  const int count = scanning::vsscanf(text, format, arguments);
  __builtin_va_end(arguments);
  return count;
}

} } }
