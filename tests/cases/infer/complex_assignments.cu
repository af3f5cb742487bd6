// about: each compound assignment of std::complex, whose arithmetic nvcc would drop
// expect: same
// hdpp: --infer
#include <complex>
unsigned long long compute(unsigned seed) {
  std::complex<double> z(seed % 16, 3), by(2, seed % 4);
  std::complex<float> narrow(1, 2);
  z += by, z *= by, z -= narrow, z *= 4.0, z /= std::complex<double>(2, 0), narrow += z;
  return int(z.real()) * 1000000 + int(z.imag()) * 1000 + int(narrow.imag());
}
#include "probe.h"
