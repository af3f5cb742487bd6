// about: libdivide picks x86 assembly, since nvcc defines __x86_64__ on the device too
// expect: rejected
// needs: libdivide-dev
// hdpp: --infer
#include <libdivide.h>

unsigned long long compute(unsigned seed) {
  const libdivide::divider<uint32_t> by(seed % 1000 + 2);  // error
  const libdivide::divider<int32_t> by_signed(-int(seed % 77) - 1);
  return 4000000000u / by * 1000ull + 123456 / by_signed;
}

#include "probe.h"
