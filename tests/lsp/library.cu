#include <cstring>

#define UNARY(name) *f += name##f(*f) + std::name(*f), *d += name(*d) + std::name(*d);
#define BINARY(name) *f += name##f(*f, *f) + std::name(*f, *f), *d += name(*d, *d) + std::name(*d, *d);

__global__ void kernel(float *f, double *d, int *i, long *l) {
  UNARY(acos) UNARY(acosh) UNARY(asin) UNARY(asinh) UNARY(atan) UNARY(atanh) UNARY(cbrt) UNARY(ceil) UNARY(cos) UNARY(cosh)
  UNARY(erf) UNARY(erfc) UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(fabs) UNARY(floor) UNARY(lgamma) UNARY(log) UNARY(log10)
  UNARY(log1p) UNARY(log2) UNARY(logb) UNARY(nearbyint) UNARY(rint) UNARY(round) UNARY(sin) UNARY(sinh) UNARY(sqrt) UNARY(tan)
  UNARY(tanh) UNARY(tgamma) UNARY(trunc) UNARY(ilogb) UNARY(lrint) UNARY(lround) UNARY(llrint) UNARY(llround)
  BINARY(atan2) BINARY(copysign) BINARY(fdim) BINARY(fmax) BINARY(fmin) BINARY(fmod) BINARY(hypot) BINARY(nextafter)
  BINARY(pow) BINARY(remainder)
  *f += exp10f(*f) + j0f(*f) + y1f(*f) + jnf(2, *f) + fmaf(*f, *f, *f) + nanf("") + ldexpf(*f, 1) + scalbnf(*f, 1);
  *f += frexpf(*f, i) + std::frexp(*f, i) + modff(*f, f) + std::modf(*f, f) + remquof(*f, *f, i) + std::remquo(*f, *f, i);
  *f += __expf(*f) + __sinf(*f) + __powf(*f, *f) + std::abs(*f) + std::isnan(*f) + isinf(*d);
  *l += abs(*i) + labs(*l) + std::abs(*l) + llabs(*l) + clock();
  sincosf(*f, f, f + 1);
  sincos(*d, d, d + 1);
  memcpy(f, i, sizeof *f);
  std::memset(d, 0, sizeof *d);
  free(malloc(1));
}
