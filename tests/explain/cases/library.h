__host__ inline int pick(int) { return 0; }
__device__ inline int pick(double) { return 1; }
#pragma clang force_cuda_host_device begin
template <class T> int relay(T value) { return pick(value); }
template <class T> int unused(T value) { return pick(value); }
#pragma clang force_cuda_host_device end
