// about: --infer names the function that has no body, at the user's line
// expect: rejected
// hdpp: --infer
#include <cstdio>
#include <map>

unsigned elsewhere(unsigned);
unsigned outer(unsigned x) { return elsewhere(x) + 1; }  // error
__global__ void lookup(unsigned *out) {
  std::map<unsigned, unsigned> counts;
  counts[out[0]] = 1;  // error
  out[1] = counts.size();
}
unsigned through(int (*put)(const char *)) { return put("x"); }
unsigned by_address() { return through(&std::puts); }  // error
__global__ void prints(unsigned *out) { *out = by_address(); }

unsigned long long compute(unsigned seed) { return outer(seed); }

#include "probe.h"
