// about: members with one parameter list and two targets, which their results tell apart, are no pair to hide
#include <type_traits>

struct Scale {
  template <class T> __host__ std::enable_if_t<std::is_floating_point<T>::value, T> apply(T x) const { return x / 2; }
  template <class T> __device__ std::enable_if_t<std::is_integral<T>::value, T> apply(T x) const { return x * 3; }
};
static_assert(std::is_same<decltype(Scale().apply(1.0)), double>::value && sizeof(Scale().apply('x')) == 1, "both stay");

__global__ void step(int *p) { *p = Scale().apply(*p); }
