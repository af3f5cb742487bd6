// about: host functions that are called without being named: a constructor, an operator and a conversion
// expect: rejected
struct Made { unsigned v; explicit Made(unsigned v) : v(v) {} };
struct Added { unsigned v; unsigned operator+(unsigned x) const { return v + x; } };
struct Converted { unsigned v; operator unsigned() const { return v; } };
#pragma clang force_cuda_host_device begin
struct Holder {
  Made made;
  explicit Holder(unsigned v) : made(v) {} // error
};
inline unsigned declared(unsigned x) { Made made(x); return made.v; } // error
inline unsigned added(Added a, unsigned x) { switch (x & 8) { case 0: return a + x; } return 0; } // error
inline unsigned converted(Converted c, unsigned x) { for (unsigned i = 0; i < x; ++i) x -= c; return x; } // error
inline unsigned long long compute(unsigned seed) {
  switch (seed & 3) {
  case 0: return Holder(seed).made.v;
  case 1: return declared(seed);
  case 2: return added({seed}, seed);
  default: return converted({seed}, seed);
  }
}
#pragma clang force_cuda_host_device end
#include "probe.h"
