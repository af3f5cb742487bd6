// about: tsl::robin_map has a local static that code fills
// expect: same
// needs: robin-map-dev
// hdpp: --infer --on-throw=trap
#include <tsl/robin_map.h>

unsigned long long compute(unsigned seed) {
  tsl::robin_map<unsigned, unsigned> counts;
  for (int i = 0; i < 60; i++) counts[(seed = seed * 1664525u + 1013904223u) >> 27] += i;
  counts.erase(3);
  unsigned long long h = counts.size();
  for (const auto &[key, count] : counts) h = h * 31 + key * count;
  return h;
}

#include "probe.h"
