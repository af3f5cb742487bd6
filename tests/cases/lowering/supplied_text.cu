// about: <ctype.h>, the integer conversions and the wide functions agree with the host's
// expect: same
#include <cctype>
#include <cstdlib>
#include <cwchar>
#pragma clang force_cuda_host_device begin
inline int through(int (*function)(int), int c) { return function(c); }
inline unsigned long long compute(unsigned seed) {
  unsigned long long h = seed;
  const auto add = [&](unsigned long long x) { h = h * 1000003 + x; };
  for (int c = -1; c < 256; ++c) {
    const int tests[] = {isalnum(c), isalpha(c), isascii(c), isblank(c), iscntrl(c), isdigit(c), isgraph(c),
                         islower(c), isprint(c), ispunct(c), isspace(c), isupper(c), std::isxdigit(c)};
    for (int test : tests) add(test != 0);
    add(std::tolower(c)), add(toupper(c)), add(through(::tolower, c)), add(through(&toupper, c));
  }
  const char numbers[][24] = {"", " ", "-", "+7", " \t-42x", "0x", "0xg", "-0X1f", "0778", "zZ", "- 1", "9223372036854775807",
                              "9223372036854775808", "-9223372036854775808", "-9223372036854775809", "18446744073709551615",
                              "18446744073709551616", "-18446744073709551616", "184467440737095516160"};
  const int bases[] = {0, 2, 8, 10, 16, 36};
  for (const char *text : numbers) {
    char *end;
    for (int base : bases) {
      add(strtol(text, &end, base)), add(end - text), add(std::strtoull(text, &end, base)), add(end - text);
      add(strtoll(text, nullptr, base)), add(strtoul(text, nullptr, base));
    }
    add(atoi(text)), add(atol(text)), add(atoll(text));
  }
  const wchar_t texts[][4] = {L"", L"a", L"ab", L"aba", {wchar_t(-1)}, L"\x10000"};
  for (const wchar_t *a : texts)
    for (const wchar_t *b : texts) {
      const size_t n = seed++ % 5;
      const auto place = [&](const wchar_t *at) { add(at ? at - a : -1); };
      const int orders[] = {wcscmp(a, b), wcsncmp(a, b, n), wmemcmp(a, b, n)};
      for (int order : orders) add((order > 0) - (order < 0));
      add(wcslen(a)), add(wcsnlen(a, n)), place(wcschr(a, *b)), place(wmemchr(a, *b, n));
      wchar_t out[9];
      wmemset(out, L'#', 9), wcscpy(out, a), wmemcpy(out + 4, b, n), wmemmove(out + 1, out, n), wmemmove(out + 3, out + 4, n);
      for (wchar_t c : out) add(c);
    }
  return h;
}
#pragma clang force_cuda_host_device end
#include "probe.h"
