#include "library.h"
int plain();
__device__ int written();
constexpr int constant() { return 1; }
void gone() = delete;
#pragma clang force_cuda_host_device begin
template <class T> T twice(T value) { return value + value; }
namespace geometry {
template <class T> struct Point {
  T norm() const;
  template <class U> Point(U *);
  friend bool operator<(Point, Point) { return false; }
};
template <class T> T Point<T>::norm() const { return 0; }
}
#pragma clang force_cuda_host_device end
struct Handle { __device__ Handle(); };
struct Owner { Owner() = default; Handle handle; int get(); };
int Owner::get() { return 0; }
__device__ int counter;
__device__ __constant__ float weights[4];
extern __shared__ int scratch[];
template <class T> __device__ T zero;
int on_host;
__global__ void kernel() { relay([] { return twice(1); }()); }
// run: targets FILE
// run: targets FILE --all -fno-cuda-host-device-constexpr
