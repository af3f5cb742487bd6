// about: calls that clang's preference decides, in templates, members and constructors, and with the library's overloads
// expect: host=111111,111111,111111 device=222222,222222,222222
#include <cstdlib>
#include <string>

template <class T> unsigned weigh(const T &) { return 1; }
__device__ inline unsigned weigh(long) { return 2; }
template <class T> __host__ __device__ unsigned through(T value) { return weigh(value); }

struct Meter {
  Meter(long) : side(1) {}
  __device__ Meter(int) : side(2) {}
  unsigned read(int) const { return 1; }
  __device__ unsigned read(double) const { return 2; }
  unsigned side;
};
inline unsigned operator*(Meter, int) { return 1; }
__device__ inline unsigned operator*(Meter, long) { return 2; }

namespace cpu { inline unsigned tied(int) { return 1; } }
namespace gpu { __device__ inline unsigned tied(int) { return 2; } }
using cpu::tied;
using gpu::tied;

__device__ inline int atoi(const void *) { return 2; }
__device__ inline unsigned only_there() { return 0; }
__host__ __device__ inline unsigned never_on_the_host() { return only_there(); }

__host__ __device__ unsigned long long compute(unsigned seed) {
  const Meter meter(1);
  const unsigned digits[] = {through(1), meter.side, meter.read(1), meter * 1, tied(1), unsigned(atoi("1"))};
  unsigned long long all = 0;
  for (unsigned digit : digits) all = all * 10 + digit;
  return all;
}

// The host's own calls keep their overloads in both passes.
unsigned on_the_host() { return weigh(std::string()) + tied(1); }
__global__ void on_the_device(unsigned *out) { *out = tied(1) + never_on_the_host(); }
#include "probe.h"
