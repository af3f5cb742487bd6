// about: CUDA's own headers, first included inside a region, keep the targets that they are written with
// expect: same
#pragma clang force_cuda_host_device begin
#include <cooperative_groups.h>
#include <cuda/std/array>
#include <cuda_fp16.h>
#include <thrust/pair.h>
inline unsigned long long compute(unsigned seed) {
  const cuda::std::array<unsigned, 2> items{seed, 3};
  return thrust::make_pair(items[seed & 1], 2).first + items.size();
}
#pragma clang force_cuda_host_device end
#include "probe.h"
