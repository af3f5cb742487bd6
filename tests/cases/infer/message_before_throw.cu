// about: streams that only format the message of an exception, which traps
// expect: same
// hdpp: --infer --on-throw=trap
#include <sstream>
#include <stdexcept>
#include <typeinfo>

inline std::string describe(unsigned value) {
  std::ostringstream out;
  out << value;
  return out.str();
}
inline unsigned checked(unsigned value) {
  if (value != 77) { return value * 3; }
  const std::string text = describe(value) + typeid(value).name();
  throw std::out_of_range(text);
}
inline unsigned chosen(unsigned value) {
  switch (value % 100) {
    case 78:
      describe(value);
      throw 1;
    default: return value + 1;
  }
}
unsigned long long compute(unsigned seed) {
  if (seed == 79) {
    std::ostringstream out;
    for (int i = 0; i < 2; ++i) out << seed;
    throw std::runtime_error(out.str());
  }
  return checked(seed) + chosen(seed);
}
#include "probe.h"
