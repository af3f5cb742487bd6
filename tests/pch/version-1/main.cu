#include "header.h"
#include "guarded.h"
TEXT() TEXT(x, y) N __COUNTER__ __LINE__
#pragma pop_macro("N")
N
#pragma clang force_cuda_host_device end
