// about: `module` and `import` are ordinary names in C++20, also in the text that verification compiles
// expect: same
// hdpp: --infer
// flags: -std=c++20
struct Any {
  template <class T> explicit Any(const T &module) : value(module) {}
  template <class T> static unsigned twice(T module);
  unsigned value;
};
template <class T> unsigned Any::twice(T module) { return 2 * module; }
unsigned long long compute(unsigned import) { return Any(import).value + Any::twice(import); }
#include "probe.h"
