// about: the Guidelines Support Library's span and not_null, whose checks terminate
// expect: same
// needs: libmsgsl-dev
// hdpp: --infer
#include <gsl/gsl>

unsigned long long compute(unsigned seed) {
  unsigned values[] = {seed, seed >> 3, seed * 5, 9};
  unsigned long long h = 0;
  {
    const auto done = gsl::finally([&] { h += 7; });
    const gsl::span<unsigned> all(values);
    for (unsigned value : all) h = h * 31 + value;
    for (unsigned value : all.subspan(seed % 3)) h = h * 31 + value;
    h += *gsl::not_null<unsigned *>(&gsl::at(values, seed % 4)) + gsl::narrow<unsigned char>(seed % 200);
  }
  return h;
}

#include "probe.h"
