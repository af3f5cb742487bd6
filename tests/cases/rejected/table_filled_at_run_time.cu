// about: a constant table that code fills at start-up is an error, never zeros
// expect: rejected
unsigned measure();
#pragma clang force_cuda_host_device begin
const unsigned sizes[2] = {measure(), 2};
inline unsigned long long compute(unsigned seed) { return sizes[seed & 1]; } // error
#pragma clang force_cuda_host_device end
#include "probe.h"
