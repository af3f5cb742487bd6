// about: a kernel itself calls a function that --infer cannot see
// expect: rejected
// hdpp: --infer
unsigned elsewhere(unsigned);
__global__ void direct(unsigned *out) { *out = elsewhere(*out); }  // error

unsigned long long compute(unsigned seed) { return seed; }

#include "probe.h"
