// about: g++ 14's builtins for integers of any width, and a nothrow allocation that does not name `std::nothrow`
// expect: same
// hdpp: --infer
#include <new>
template <class T> unsigned long long mix(T x) {
#if __GNUC__ >= 14 && __CUDACC_VER_MAJOR__ >= 13
  return __builtin_clzg(x, 200) + 256 * (__builtin_ctzg(x, 201) + 256 * (__builtin_popcountg(x) + 256 * __builtin_parityg(x)));
#else
  return x;
#endif
}
unsigned long long compute(unsigned seed) {
  unsigned *cell = new (std::nothrow_t{}) unsigned(seed - 1), value = *cell;
  delete cell;
  return mix((unsigned char)value) + 3 * mix(value) + 5 * mix(1ull * value << 20) + 7 * mix((unsigned __int128)value << 60);
}
#include "probe.h"
