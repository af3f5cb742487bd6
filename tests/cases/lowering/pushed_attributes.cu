// about: #pragma clang attribute gives functions their targets
// expect: host=13,25,13 device=113,125,113
// flags: -Xcompiler=-Wall,-Werror
#define BOTH_SIDES __attribute__((host, device))

#pragma clang attribute push(BOTH_SIDES, apply_to = function)
inline unsigned twice(unsigned x) { return 2 * x; }
inline void unreached() { throw 1; }
struct Counter {
  unsigned next() { return ++count; }
  unsigned count;
};
#pragma clang attribute pop

inline unsigned side() { return 10; }
#pragma clang attribute gpu.push(__attribute__((device)), apply_to = any(function))
inline unsigned side() { return 110 + threadIdx.x; }
#pragma clang attribute gpu.pop

#pragma clang attribute push
#pragma clang attribute(__attribute__((host)), apply_to = function)
#pragma clang attribute push(__attribute__((device)), apply_to = function)
inline unsigned long long compute(unsigned seed) { return twice(seed & 7) + Counter{0}.next() + side(); }
#pragma clang attribute pop
#pragma clang attribute pop
#include "probe.h"
