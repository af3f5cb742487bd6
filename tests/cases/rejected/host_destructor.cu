// about: a kernel destroys an object whose destructor runs only on the host
// expect: rejected
struct Guard { unsigned *slot; ~Guard() { *slot = 0; } };
#pragma clang force_cuda_host_device begin
inline unsigned long long compute(unsigned seed) { { Guard guard{&seed}; } return seed; } // error
#pragma clang force_cuda_host_device end
#include "probe.h"
