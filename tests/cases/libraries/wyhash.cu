// about: wyhash, a C header with a table of secrets
// expect: same
// needs: libwyhash-dev
// hdpp: --infer
#include <wyhash/wyhash.h>

unsigned long long compute(unsigned seed) {
  unsigned char bytes[70];
  for (unsigned i = 0; i < sizeof bytes; i++) bytes[i] = seed * i >> 3;
  uint64_t state = seed;
  return wyhash(bytes, 3 + seed % 67, seed, _wyp) ^ wyrand(&state);
}

#include "probe.h"
