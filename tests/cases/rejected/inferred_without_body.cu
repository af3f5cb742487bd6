// about: --infer names the function that has no body, at the user's line
// expect: rejected
// hdpp: --infer
#include <cstdio>

unsigned elsewhere(unsigned);
unsigned outer(unsigned x) { return elsewhere(x) + 1; }  // error
unsigned through(int (*act)(const char *)) { return act("x"); }
unsigned by_address() { return through(&std::remove); }  // error
__global__ void removes(unsigned *out) { *out = by_address(); }

unsigned long long compute(unsigned seed) { return outer(seed); }

#include "probe.h"
