// about: real distributions of <random>, std::complex and std::valarray
// expect: same
// hdpp: --infer
#include <complex>
#include <random>
#include <valarray>

unsigned long long compute(unsigned seed) {
  std::minstd_rand engine(seed);
  std::uniform_real_distribution<double> uniform(1, 2);
  std::bernoulli_distribution coin(0.5);
  std::valarray<double> values(8);
  for (double &value : values) value = coin(engine) ? uniform(engine) : 0.25;
  std::complex<double> z(values.sum(), (values * values).max());
  z = z * z + std::conj(z);
  std::complex<float> w(1.5f, seed % 5);
  w /= std::complex<float>(0.5f, 2);
  w *= 3;
  z += std::sqrt(-z) + std::exp(std::log(z) / 2.0) + std::sin(z / std::abs(z)) * std::cos(z / std::abs(z));
  return (unsigned long long)(std::norm(z) * 16) * 1000 + int(10 * w.real()) * 30 + int(10 * w.imag());
}

#include "probe.h"
