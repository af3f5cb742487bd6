// about: Dragonbox, whose powers of ten are a member table of a class template
// expect: same
// needs: libdragonbox-dev
// hdpp: --infer
// flags: -I/usr/include/dragonbox-1.1.3
#include <dragonbox/dragonbox.h>

unsigned long long compute(unsigned seed) {
  const auto decimal = jkj::dragonbox::to_decimal(1.0 / (seed + 2.0));
  return decimal.significand * 1000 - decimal.exponent;
}

#include "probe.h"
