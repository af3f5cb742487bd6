// about: UTF8-CPP encodes, validates and counts code points
// expect: same
// needs: libutfcpp-dev
// hdpp: --infer
#include <utf8cpp/utf8.h>

unsigned long long compute(unsigned seed) {
  char text[40], *end = text;
  for (unsigned i = 0; i < 8; i++) end = utf8::append(0x20 + (seed * (i + 1) * 977 >> i) % 0xd000, end);
  unsigned long long h = utf8::distance(text, end) + utf8::is_valid(text, end - 1);
  for (char *at = text; at != end;) h = h * 131 + utf8::next(at, end);
  return h;
}

#include "probe.h"
