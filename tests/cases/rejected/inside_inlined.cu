// about: host calls inside an always-inline function and inside a static one
// expect: rejected
unsigned lookup(unsigned key) { return key + 1; }
#pragma clang force_cuda_host_device begin
__attribute__((always_inline)) inline unsigned odd(unsigned x) { return lookup(x); } // error
namespace { static unsigned even(unsigned x) { return 2 * lookup(x); } } // error
inline unsigned long long compute(unsigned seed) { return seed & 1 ? odd(seed) : even(seed); }
#pragma clang force_cuda_host_device end
#include "probe.h"
