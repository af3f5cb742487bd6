// about: a virtual function that stays on the host is null in the device's virtual tables
// expect: rejected
struct Base {
  virtual int plain(int x) const { return x + 1; }
  virtual int pure() const = 0;
  virtual ~Base();
};
Base::~Base() {}

#pragma clang force_cuda_host_device begin
inline int through(const Base &base, int x) { return base.plain(x); }  // error
inline void drop(Base *base) { delete base; }  // error
#pragma clang force_cuda_host_device end
template <class T> __host__ __device__ int by_hand(const T &object) { return object.pure(); }  // error

__global__ void calls(Base *base, int *out) { *out = through(*base, *out); }
__global__ void drops(Base *base) { drop(base); }
__global__ void annotated(Base *base, int *out) { *out = by_hand(*base); }

__host__ __device__ unsigned long long compute(unsigned seed) { return seed; }
#include "probe.h"
