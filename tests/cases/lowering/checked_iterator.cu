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
  unsigned size;
  Iterator begin() const { return {data, data + size, data}; }
  Iterator end() const { return {data, data + size, data + size}; }
};
inline unsigned long long compute(unsigned seed) {
  unsigned values[8];
  for (unsigned i = 0; i < 8; i++) values[i] = seed + i * i;
  unsigned long long hash = 0;
  for (unsigned value : View{values + 1 + seed % 3, 4}) hash = hash * 31 + value;
  return hash;
}
#pragma clang force_cuda_host_device end
#include "probe.h"
