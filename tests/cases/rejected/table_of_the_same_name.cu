// about: a table that another file defines is never filled from one that shares its name
// expect: rejected
#pragma clang force_cuda_host_device begin
struct Here { static const unsigned steps[2]; };
const unsigned Here::steps[2] = {1, 2};
struct Elsewhere { static const unsigned steps[2]; };
inline unsigned long long compute(unsigned seed) { return Elsewhere::steps[seed & 1]; } // error
#pragma clang force_cuda_host_device end
#include "probe.h"
