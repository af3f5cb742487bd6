// about: nvcc skips the loop of `new[]` and `delete[]` when it drops the call, as it does when there is none
// expect: rejected
struct Plain { unsigned value; __host__ __device__ ~Plain() {} };
struct Made { unsigned value; Made() : value(3) {} };
struct Ended { unsigned *count; ~Ended() { ++*count; } };

#pragma clang force_cuda_host_device begin
template <class T> T *make() {
  return new T[2]; // error
}
inline unsigned long long compute(unsigned seed) {
  make<Plain>()->value = seed;
  Ended *ended = (Ended *)operator new[](64);
  if (seed == 99) delete[] ended; // error
  return make<Made>()->value;
}
#pragma clang force_cuda_host_device end
#include "probe.h"
