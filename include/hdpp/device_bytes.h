// The `mem` functions of <string.h> and what else `std::char_traits<char>` calls.
// Those for `char` can run at compile time, as gcc's builtins can.
namespace __hdpp { namespace bytes {

typedef decltype(sizeof 0) size;

HDPP_HD inline void *memmove(void *to, const void *from, size n) {
  char *target = static_cast<char *>(to);
  const char *source = static_cast<const char *>(from);
  if (size(target) - size(source) >= n) for (size i = 0; i < n; ++i) target[i] = source[i];
  else while (n--) target[n] = source[n];
  return to;
}
HDPP_HD inline void *mempcpy(void *to, const void *from, size n) {
  return static_cast<char *>(__builtin_memcpy(to, from, n)) + n;
}
HDPP_HD inline void bzero(void *to, size n) { __builtin_memset(to, 0, n); }

HDPP_HD HDPP_CONSTEXPR14 int memcmp(const char *a, const char *b, size n) {
  for (size i = 0; i < n; ++i)
    if (a[i] != b[i]) return static_cast<unsigned char>(a[i]) - static_cast<unsigned char>(b[i]);
  return 0;
}
HDPP_HD inline int memcmp(const void *a, const void *b, size n) {
  return memcmp(static_cast<const char *>(a), static_cast<const char *>(b), n);
}
HDPP_HD inline int bcmp(const void *a, const void *b, size n) { return memcmp(a, b, n); }

HDPP_HD inline const void *memchr(const void *bytes, int wanted, size n) {
  for (const char *at = static_cast<const char *>(bytes); n--; ++at)
    if (*at == char(wanted)) return at;
  return nullptr;
}
HDPP_HD inline void *memchr(void *bytes, int wanted, size n) {
  return const_cast<void *>(memchr(static_cast<const void *>(bytes), wanted, n));
}
HDPP_HD inline const void *memrchr(const void *bytes, int wanted, size n) {
  const char *start = static_cast<const char *>(bytes);
  while (n--)
    if (start[n] == char(wanted)) return start + n;
  return nullptr;
}
HDPP_HD inline void *memrchr(void *bytes, int wanted, size n) {
  return const_cast<void *>(memrchr(static_cast<const void *>(bytes), wanted, n));
}

HDPP_HD HDPP_CONSTEXPR14 size strlen(const char *text) {
  size n = 0;
  while (text[n]) ++n;
  return n;
}

} }
