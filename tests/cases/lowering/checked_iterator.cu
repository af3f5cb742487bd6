// about: a loop over an iterator that checks its bounds, which nvcc's optimiser would run once
// expect: same
#include <cstdlib>
#pragma clang force_cuda_host_device begin
struct Iterator {
  const unsigned *first, *last, *at;
  unsigned operator*() const {
    if (!(first <= at && at < last)) abort();
    return *at;
  }
  void operator++() { at < last ? void(++at) : abort(); }
  bool operator!=(const Iterator &other) const { return at != other.at; }
};
struct View {
  const unsigned *data;
  unsigned long size;
  Iterator begin() const { return {data, data + size, data}; }
  Iterator end() const { return {data, data + size, data + size}; }
};
inline unsigned long long compute(unsigned seed) {
  unsigned values[] = {seed, seed >> 3, seed * 5, 9};
  const unsigned long skipped = seed % 3;
  unsigned long long hash = 0;
  for (unsigned value : View{values + skipped, 4 - skipped}) hash = hash * 31 + value;
  return hash;
}
#pragma clang force_cuda_host_device end
#include "probe.h"
