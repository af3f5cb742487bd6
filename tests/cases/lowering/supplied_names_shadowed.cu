// about: whatever of the user's has a supplied function's name is left alone
// expect: same
#include <cctype>
#include <cstdlib>
#include <cstring>
#pragma clang force_cuda_host_device begin
inline int isblank(const char *) { return 40; }
namespace mine {
inline int strlen(const char *text) { return ::strlen(text) + 100; }
}
struct Member {
  int strcmp(const char *, const char *) const { return 7; }
  int atol;
  int use() const { return strcmp("a", "a") + (atol); }
};
template <class F> int parameter(F isdigit) { return isdigit('x'); }
template <bool abort> struct Flag {
  static int get() { if (abort) return 1; return 2; }
};
inline int outer() {
  constexpr bool calloc = false;
  struct Local { static int get() { if (calloc) return 1; return 2; } };
  return Local::get();
}
inline unsigned long long compute(unsigned seed) {
  const auto toupper = [](int c) { return c + 1; };
  const int values[] = {::isblank(""), mine::strlen("ab"), Member{3}.use(), parameter([](int) { return 5; }), toupper('a'),
                        std::toupper('a'), Flag<false>::get(), outer(), strcmp("a", seed ? "a" : "b")};
  unsigned long long h = seed;
  for (int value : values) h = h * 1000003 + value;
  return h;
}
#pragma clang force_cuda_host_device end
#include "probe.h"
