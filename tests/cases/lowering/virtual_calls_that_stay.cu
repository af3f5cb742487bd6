// about: a dead virtual call of a host function builds, and so does a forced override of a host interface
// expect: same
// clang: fails, since it reports dead calls too and lets no forced function override a host one
struct Logger { virtual int log(int x) const; };
int Logger::log(int x) const { return x; }
struct Interface { virtual int step(int x) const = 0; };

#pragma clang force_cuda_host_device begin
struct Next : Interface { int step(int x) const override { return x + 1; } };
__attribute__((noinline)) inline int twice(const Interface &next, int x) { return next.step(next.step(x)); }
inline int run(bool logs, const Logger *logger, const Interface &next, int x) {
  return logs ? logger->log(x) : next.step(twice(next, x));
}
inline unsigned long long compute(unsigned seed) { return run(false, nullptr, Next(), seed >> 1); }
#pragma clang force_cuda_host_device end
#include "probe.h"
