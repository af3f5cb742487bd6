// about: tables of every linkage, and ones that only one pass sees
// expect: same
// flags: -Xcompiler -Wall,-Werror
#pragma clang force_cuda_host_device begin
namespace { const unsigned unnamed[] = {1, 2}; }
namespace lib { inline namespace v1 { inline constexpr unsigned shared[] = {3, 4}; } }
extern const unsigned declared_first[2];
extern "C" const unsigned for_c[2] = {7, 8};
#ifdef __CUDA_ARCH__
static const unsigned device_side[] = {9, 10};
inline unsigned sided(unsigned i) { return device_side[i]; }
#else
inline unsigned sided(unsigned i) { return 9 + i; }
#endif
inline unsigned long long compute(unsigned seed) {
  const unsigned i = seed >> 1 & 1;
  return unnamed[i] + 10 * lib::shared[i] + 100 * declared_first[i] + 1000 * for_c[i] + 10000 * sided(i);
}
const unsigned declared_first[2] = {5, 6};
#pragma clang force_cuda_host_device end
#include "probe.h"
