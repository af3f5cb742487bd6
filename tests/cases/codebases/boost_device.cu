// about: Boost's headers that have targets of their own
// expect: builds
// flags: -std=c++17 --expt-relaxed-constexpr
// plain: fails
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/tools/rational.hpp>
#include <boost/mp11.hpp>
#include <boost/multiprecision/cpp_int.hpp>
#include <boost/hana.hpp>
namespace hana = boost::hana;
namespace mp = boost::mp11;
template <class List> __global__ void kernel(int *out) {
  auto numbers = hana::transform(hana::make_tuple(*out, 2L, 3LL), hana::_ * 2);
  int total = hana::fold_left(numbers, 0, hana::plus);
  *out = total + mp::mp_size<mp::mp_unique<mp::mp_transform<std::add_pointer_t, List>>>::value;
}
double run(int *out, double x) {
  kernel<mp::mp_list<int, char, int>><<<1, 1>>>(out);
  boost::multiprecision::cpp_int big = 1;
  for (int i = 2; i < 30; ++i) big *= i;
  mp::mp_for_each<mp::mp_iota_c<3>>([&](auto i) { big += i(); });
  return boost::math::tgamma(x) + boost::math::gamma_p(x, 2.) + (big % 1000 + (big >> 7)).convert_to<double>();
}
