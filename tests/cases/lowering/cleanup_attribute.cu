// about: `cleanup` functions, which nvcc ignores on the device, run in reverse order on each way out
// expect: same
#pragma clang force_cuda_host_device begin
struct Entry { unsigned *log; unsigned digit; };
inline void record(Entry *entry) { *entry->log = *entry->log * 10 + entry->digit; }
inline void scoped(unsigned *log, bool early) {
  __attribute__((cleanup(record))) Entry first = {log, 1}, second = {log, 2};
  if (early) return;
  Entry third __attribute__((unused, __cleanup__(record))) = {log, 3};
  third.digit = 4;
}
inline unsigned long long compute(unsigned seed) {
  unsigned log = 0;
  scoped(&log, seed & 2), scoped(&log, false);
  return log;
}
#pragma clang force_cuda_host_device end
#include "probe.h"
