// about: the user's own definitions of a library function and of nothrow new are the ones that run
// expect: same
#include <cstdlib>
#include <cstring>
#include <new>
#pragma clang force_cuda_host_device begin
extern "C" size_t strnlen(const char *, size_t limit) noexcept { return limit + 50; }
void *operator new(size_t, const std::nothrow_t &) noexcept { return nullptr; }
inline unsigned long long compute(unsigned seed) {
  void *volatile block = ::operator new(4, std::nothrow);
  const char *volatile text = "a";
  return ::strnlen(text, seed) * 2 + !block;
}
#pragma clang force_cuda_host_device end
#include "probe.h"
