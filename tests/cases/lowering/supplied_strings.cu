// about: the supplied functions of <string.h> agree with the host's, in their values and their types
// expect: same
#include <cstdlib>
#include <cstring>
#include <type_traits>
#pragma clang force_cuda_host_device begin
struct Hash {
  unsigned long long value = 0;
  void add(long long x) { value = value * 1000003 + x; }
  void sign(int x) { add((x > 0) - (x < 0)); }
  void place(const void *at, const void *start) { add(at ? (const char *)at - (const char *)start : -1); }
  void bytes(const char *at, int n) { while (n--) add(*at++); }
  template <class T> void constness(T *) { add(std::is_const<T>::value); }
};
inline void pair(Hash &h, const char *a, const char *b, size_t n) {
  h.sign(strcmp(a, b)), h.sign(strncmp(a, b, n)), h.sign(strcasecmp(a, b)), h.sign(strncasecmp(a, b, n));
  h.add(std::strspn(a, b)), h.add(::strcspn(a, b)), h.add(strnlen(a, n));
  h.place(strstr(a, b), a), h.place(strpbrk(a, b), a), h.place(strchr(a, *b), a), h.place(strrchr(a, *b + 256), a);
  h.place(memchr(a, *b, strlen(a)), a), h.place(memrchr(a, *b, strlen(a)), a);
  h.place(memmem(a, strlen(a), b, strlen(b)), a);
  char out[24], *rest;
  memset(out, '#', sizeof out);
  h.place(strncpy(out, a, n), out), h.bytes(out, 10), h.place(stpncpy(out, b, n), out), h.bytes(out, 10);
  h.place(stpcpy(out, b), out), h.place(strcat(strcpy(out, a), b), out), h.place(strncat(out, a, n), out);
  h.bytes(out, sizeof out);
  for (char *word = strtok_r(out, b, &rest); word; word = strtok_r(nullptr, b, &rest)) h.place(word + strlen(word), out);
  h.place(memccpy(out, a, *b, strlen(a)), out), h.place(mempcpy(out + 8, b, strlen(b)), out);
  bzero(out + 1, n % 3), h.bytes(out, sizeof out), h.add(bcmp(out, a, 1) != 0);
  char *whole = strdup(a), *part = strndup(b, n);
  h.bytes(whole, strlen(whole)), h.bytes(part, strlen(part));
  free(whole), __builtin_free(part);
}
inline unsigned long long compute(unsigned seed) {
  const char texts[][7] = {"", "a", "A", "aab", "ab", "aaabab", "b,a,,", "[", "\xff" "a", "Z\x7f"};
  Hash h;
  for (const char *a : texts)
    for (const char *b : texts) pair(h, a, b, seed++ % 9);
  char text[] = "abc";
  const char *fixed = text;
  h.constness(strchr(text, 'a')), h.constness(strchr(fixed, 'a')), h.constness(__builtin_strchr(fixed, 'a'));
  h.constness(memchr(text, 0, 1)), h.constness(memchr(fixed, 0, 1)), h.constness(__builtin_memchr(fixed, 0, 1));
  h.constness(strstr(text, "")), h.constness(strstr(fixed, "")), h.constness(strrchr(text, 0));
  return h.value;
}
#pragma clang force_cuda_host_device end
#include "probe.h"
