#include "library.h"
#pragma clang force_cuda_host_device begin
#pragma clang force_cuda_host_device begin
int f(char);
#pragma clang force_cuda_host_device end
int f(long);
#pragma clang force_cuda_host_device end
constexpr int f(int) { return 0; }
__device__ int caller() { return f(1); }  // explain
// run: explain FILE:9 -fno-cuda-host-device-constexpr

struct Handle { __device__ Handle(); };
struct Owner { int count; Handle handle; };
__global__ void kernel() { Owner owner; }  // explain
