// The `str` functions of <string.h> and <strings.h>, in the C locale, and their searches in memory.
namespace __hdpp { namespace strings {

typedef decltype(sizeof 0) size;
using ::__hdpp::bytes::strlen;

HDPP_HD HDPP_CONSTEXPR14 size strnlen(const char *text, size limit) {
  size n = 0;
  while (n < limit && text[n]) ++n;
  return n;
}

// Comparing.
HDPP_HD constexpr int rank(unsigned char c, bool ignore_case) { return ignore_case && c >= 'A' && c <= 'Z' ? c + 32 : c; }
HDPP_HD HDPP_CONSTEXPR14 int compare(const char *a, const char *b, size n, bool ignore_case) {
  for (size i = 0; i < n && (a[i] || b[i]); ++i)
    if (const int difference = rank(a[i], ignore_case) - rank(b[i], ignore_case)) return difference;
  return 0;
}
HDPP_HD HDPP_CONSTEXPR14 int strncmp(const char *a, const char *b, size n) { return compare(a, b, n, false); }
HDPP_HD HDPP_CONSTEXPR14 int strcmp(const char *a, const char *b) { return compare(a, b, ~size(0), false); }
HDPP_HD HDPP_CONSTEXPR14 int strncasecmp(const char *a, const char *b, size n) { return compare(a, b, n, true); }
HDPP_HD HDPP_CONSTEXPR14 int strcasecmp(const char *a, const char *b) { return compare(a, b, ~size(0), true); }

// Copying.
HDPP_HD inline char *stpcpy(char *to, const char *from) {
  while ((*to = *from++) != 0) ++to;
  return to;
}
HDPP_HD inline char *stpncpy(char *to, const char *from, size n) {
  const size length = strnlen(from, n);
  for (size i = 0; i < n; ++i) to[i] = i < length ? from[i] : '\0';
  return to + length;
}
HDPP_HD inline char *strcpy(char *to, const char *from) { return stpcpy(to, from), to; }
HDPP_HD inline char *strncpy(char *to, const char *from, size n) { return stpncpy(to, from, n), to; }
HDPP_HD inline char *strcat(char *to, const char *from) { return stpcpy(to + strlen(to), from), to; }
HDPP_HD inline char *strncat(char *to, const char *from, size n) {
  *stpncpy(to + strlen(to), from, strnlen(from, n)) = 0;
  return to;
}
HDPP_HD inline void *memccpy(void *to, const void *from, int last, size n) {
  char *target = static_cast<char *>(to);
  for (const char *source = static_cast<const char *>(from); n--;)
    if ((*target++ = *source++) == char(last)) return target;
  return nullptr;
}

// Searching.
HDPP_HD HDPP_CONSTEXPR14 const char *strchr(const char *text, int wanted) {
  for (; *text != char(wanted); ++text)
    if (!*text) return nullptr;
  return text;
}
HDPP_HD HDPP_CONSTEXPR14 const char *strrchr(const char *text, int wanted) {
  for (size n = strlen(text) + 1; n--;)
    if (text[n] == char(wanted)) return text + n;
  return nullptr;
}
HDPP_HD HDPP_CONSTEXPR14 size strspn(const char *text, const char *set) {
  size n = 0;
  while (text[n] && strchr(set, text[n])) ++n;
  return n;
}
HDPP_HD HDPP_CONSTEXPR14 size strcspn(const char *text, const char *set) {
  size n = 0;
  while (!strchr(set, text[n])) ++n;
  return n;
}
HDPP_HD HDPP_CONSTEXPR14 const char *strpbrk(const char *text, const char *set) {
  text += strcspn(text, set);
  return *text ? text : nullptr;
}
HDPP_HD HDPP_CONSTEXPR14 const char *strstr(const char *text, const char *part) {
  for (const size n = strlen(part); strncmp(text, part, n) != 0; ++text)
    if (!*text) return nullptr;
  return text;
}
HDPP_HD inline void *memmem(const void *within, size length, const void *part, size n) {
  for (const char *at = static_cast<const char *>(within); length >= n; ++at, --length)
    if (::__hdpp::bytes::memcmp(at, part, n) == 0) return const_cast<char *>(at);
  return nullptr;
}
HDPP_HD inline char *strtok_r(char *text, const char *separators, char **rest) {
  if (!text) text = *rest;
  text += strspn(text, separators);
  *rest = text + strcspn(text, separators);
  if (**rest) *(*rest)++ = 0;
  return *text ? text : nullptr;
}

// As in C++'s library, a search in mutable text gives a mutable result.
HDPP_HD HDPP_CONSTEXPR14 char *strchr(char *text, int wanted) {
  return const_cast<char *>(strchr(static_cast<const char *>(text), wanted));
}
HDPP_HD HDPP_CONSTEXPR14 char *strrchr(char *text, int wanted) {
  return const_cast<char *>(strrchr(static_cast<const char *>(text), wanted));
}
HDPP_HD HDPP_CONSTEXPR14 char *strpbrk(char *text, const char *set) {
  return const_cast<char *>(strpbrk(static_cast<const char *>(text), set));
}
HDPP_HD HDPP_CONSTEXPR14 char *strstr(char *text, const char *part) {
  return const_cast<char *>(strstr(static_cast<const char *>(text), part));
}

} }
