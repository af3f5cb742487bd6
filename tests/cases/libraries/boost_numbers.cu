// about: Boost.Rational, and Boost.Math's special functions with their tables of coefficients
// expect: same
// needs: libboost-dev
// hdpp: --infer
#define BOOST_MATH_PROMOTE_DOUBLE_POLICY false
#include <boost/math/special_functions/legendre.hpp>
#include <boost/rational.hpp>

unsigned long long compute(unsigned seed) {
  const boost::rational<long long> ratio = boost::rational<long long>(seed % 1000, 12) + boost::rational<long long>(1, 8);
  return ratio.denominator() * 100000 + ratio.numerator() + (long long)(4096 * boost::math::legendre_p(4, (seed % 9) / 8.0));
}

#include "probe.h"
