// about: loads and stores through a cast to a typedef with `aligned(1)`, which nvcc ignores
// expect: same
#pragma clang force_cuda_host_device begin
typedef unsigned long long __attribute__((may_alias, aligned(1))) Loose64;
using Looser = Loose64;
inline unsigned read32(const void *from) {
  typedef __attribute__((__may_alias__, __aligned__(1))) unsigned Loose32;
  return *((const Loose32 *)from);
}
inline unsigned long long compute(unsigned seed) {
  alignas(8) unsigned char bytes[32];
  for (int i = 0; i < 32; ++i) bytes[i] = i * (seed + 1);
  unsigned char *odd = bytes + 1 + (seed & 2);
  *reinterpret_cast<Loose64 *>(odd) += read32(odd + 2);
  ((Looser *)odd)[1]++;
  return *((const Loose64 *)odd + 2) ^ ((Looser *)odd)[seed & 1] ^ sizeof *(Loose64 *)odd;
}
#pragma clang force_cuda_host_device end
#include "probe.h"
