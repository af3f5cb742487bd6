// about: std::string grows, searches and compares, though its members are declared extern
// expect: same
// hdpp: --infer
#include <string>

unsigned long long compute(unsigned seed) {
  std::string text = "seed";
  for (int i = 0; i < 6; i++) text += "-" + std::to_string(seed * i);
  text.insert(2, 3, 'x');
  text.replace(text.find('-'), 1, "::");
  unsigned long long h = text.rfind('-') + (text.substr(1, 4) < "ey");
  for (char c : text) h = h * 131 + c;
  return h;
}

#include "probe.h"
