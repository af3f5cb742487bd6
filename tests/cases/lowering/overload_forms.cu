// about: one signature for each side, as constructors, operators, conversions, templates, virtual and C functions
// expect: host=11111111111,11111111111,11111111111 device=22222222222,22222222222,22222222222
#include <stddef.h>

struct Made {
  __host__ Made(unsigned) : side(1) {}
  __device__ Made(unsigned) : side(2) {}
  __host__ unsigned operator()(void) const { return 1; }
  __device__ unsigned operator()(void) const { return 2; }
  __host__ unsigned operator[](int) const { return 1; }
  __device__ unsigned operator[](int) const { return 2; }
  __host__ explicit operator unsigned() const { return 1; }
  __device__ explicit operator unsigned() const { return 2; }
  __host__ unsigned outside(size_t) const;
  __device__ unsigned outside(unsigned long) const;
  unsigned side;
};
__host__ unsigned Made::outside(size_t) const { return 1; }
__device__ unsigned Made::outside(unsigned long) const { return 2; }

template <class T> __host__ unsigned pick(T) { return 9; }
template <class T> __device__ unsigned pick(T) { return 8; }
template <> __host__ unsigned pick(char) { return 1; }
template <> __device__ unsigned pick(char) { return 2; }

template <class T> struct Box;
template <class T> struct Box<T *> {
  __host__ static unsigned get(T first) { return 1; }
  __device__ static unsigned get(T second) { return 2; }
};
template <class T> struct Box<T &> {
  __host__ void never_instantiated() {}
  __device__ void never_instantiated() {}
};

struct Base {
  __host__ virtual unsigned which() const { return 7; }
  __device__ virtual unsigned which() const { return 6; }
};
struct Derived : Base {
  __host__ unsigned which() const override { return 1; }
  __device__ unsigned which() const override { return 2; }
};

extern "C" __host__ unsigned in_c(void) { return 1; }
extern "C" __device__ unsigned in_c(void) { return 2; }

namespace inner {
inline unsigned used(int = 0) { return 1; }
__device__ inline unsigned short used(int = 0) { return 2; }
}
using inner::used;

#define BOTH(name) __host__ inline unsigned name() { return 1; } __device__ inline unsigned name() { return 2; }
BOTH(from_macro)

__host__ __device__ unsigned long long compute(unsigned seed) {
  const Made made(seed);
  const Derived derived;
  const Base &base = derived;
  const unsigned digits[] = {made.side, made(), made[0], unsigned(made), made.outside(0), pick('x'), Box<int *>::get(0),
                             base.which(), in_c(), used(), from_macro()};
  unsigned long long all = 0;
  for (unsigned digit : digits) all = all * 10 + digit;
  return all;
}
#include "probe.h"
