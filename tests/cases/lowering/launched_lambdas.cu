// about: plain lambdas are launched from wherever clang allows it
// expect: same
template <class F> __global__ void each(F f) { f(threadIdx.x); }
template <class F> struct Wrapped { F f; __device__ void operator()(unsigned i) const { f(i + 1); } };

#pragma clang force_cuda_host_device begin
inline unsigned long long compute(unsigned seed) { return seed * 9ull; }
#pragma clang force_cuda_host_device end

class Filler {
  unsigned long long *data;
  void hidden(unsigned offset) {
    unsigned long long *out = data;
    each<<<1, 32>>>([=](unsigned i) { out[i] = compute(i + offset); });
  }

 public:
  explicit Filler(unsigned long long *out) : data(out) {
    each<<<1, 32>>>([=](unsigned i) { out[i] = 0; });
    hidden(1);
  }
  auto deduced(unsigned offset) {
    each<<<1, 32>>>([out = data, offset](auto i) { out[i] += offset; });
    return offset;
  }
};

template <class T> void scale(T *values, T factor) {
  auto times = [factor](T x) -> T { return x * factor; };
  auto store = [=](unsigned i) { values[i] = times(T(values[i])); };
  each<<<1, 32>>>(Wrapped<decltype(store)>{store});
}

void launch_all(unsigned long long *out, float *values) {
  Filler(out).deduced(2);
  scale(out, 3ull);
  scale(values, 0.5f);
}
#include "probe.h"
