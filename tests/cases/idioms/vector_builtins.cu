// about: x86's vector builtins are host functions
// expect: diagnostics
#include <emmintrin.h>
int mask(__m128 values) { return __builtin_ia32_movmskps(values) + _mm_movemask_ps(values); }
__device__ unsigned long long ticks() { return __builtin_ia32_rdtsc(); }  // error(device)
