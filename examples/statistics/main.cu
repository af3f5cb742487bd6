#include <cstdio>

#pragma clang force_cuda_host_device begin
#include "statistics.h"
#pragma clang force_cuda_host_device end

__managed__ double values[4] = {1, 2, 3, 6}, result;

__global__ void average() { result = mean_of(values, values + 4); }

int main() {
  average<<<1, 1>>>();
  if (cudaError_t error = cudaDeviceSynchronize()) return std::puts(cudaGetErrorString(error)), 1;
  std::printf("device %g, host %g\n", result, mean_of(values, values + 4));
}
