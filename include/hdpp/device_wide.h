// The functions of <wchar.h> that `std::char_traits<wchar_t>` calls, and their closest kin.
namespace __hdpp { namespace wide {

typedef decltype(sizeof 0) size;

HDPP_HD inline wchar_t *wmemmove(wchar_t *to, const wchar_t *from, size n) {
  if (size(to) - size(from) >= n * sizeof(wchar_t)) for (size i = 0; i < n; ++i) to[i] = from[i];
  else while (n--) to[n] = from[n];
  return to;
}
HDPP_HD inline wchar_t *wmemcpy(wchar_t *to, const wchar_t *from, size n) { return wmemmove(to, from, n); }
HDPP_HD inline wchar_t *wmemset(wchar_t *to, wchar_t value, size n) {
  while (n--) to[n] = value;
  return to;
}
HDPP_HD HDPP_CONSTEXPR14 int wmemcmp(const wchar_t *a, const wchar_t *b, size n) {
  for (size i = 0; i < n; ++i)
    if (a[i] != b[i]) return a[i] < b[i] ? -1 : 1;
  return 0;
}
HDPP_HD HDPP_CONSTEXPR14 const wchar_t *wmemchr(const wchar_t *text, wchar_t wanted, size n) {
  for (; n--; ++text)
    if (*text == wanted) return text;
  return nullptr;
}
HDPP_HD HDPP_CONSTEXPR14 wchar_t *wmemchr(wchar_t *text, wchar_t wanted, size n) {
  return const_cast<wchar_t *>(wmemchr(static_cast<const wchar_t *>(text), wanted, n));
}

HDPP_HD HDPP_CONSTEXPR14 size wcsnlen(const wchar_t *text, size limit) {
  size n = 0;
  while (n < limit && text[n]) ++n;
  return n;
}
HDPP_HD HDPP_CONSTEXPR14 size wcslen(const wchar_t *text) { return wcsnlen(text, ~size(0)); }
HDPP_HD HDPP_CONSTEXPR14 int wcsncmp(const wchar_t *a, const wchar_t *b, size n) {
  const size length = wcsnlen(a, n);
  return wmemcmp(a, b, length + (length < n));
}
HDPP_HD HDPP_CONSTEXPR14 int wcscmp(const wchar_t *a, const wchar_t *b) { return wcsncmp(a, b, ~size(0)); }
HDPP_HD inline wchar_t *wcscpy(wchar_t *to, const wchar_t *from) { return wmemmove(to, from, wcslen(from) + 1); }
HDPP_HD HDPP_CONSTEXPR14 const wchar_t *wcschr(const wchar_t *text, wchar_t wanted) {
  return wmemchr(text, wanted, wcslen(text) + 1);
}
HDPP_HD HDPP_CONSTEXPR14 wchar_t *wcschr(wchar_t *text, wchar_t wanted) {
  return const_cast<wchar_t *>(wcschr(static_cast<const wchar_t *>(text), wanted));
}

} }
