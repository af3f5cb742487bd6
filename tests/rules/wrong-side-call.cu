int host();
__device__ int device();
inline __host__ __device__ int reached() { return host(); }  // fires
inline __host__ __device__ int unreached() { return host(); }
inline __host__ __device__ int from_host() { return host() + device(); }  // fires
inline __host__ __device__ void annotated() { __builtin_ia32_pause(); }  // fires
#pragma clang force_cuda_host_device begin
inline void supplied() { __builtin_ia32_pause(); }
inline void not_supplied() { __builtin_ia32_lfence(); }  // fires
#pragma clang force_cuda_host_device end
__global__ void builtins() { annotated(), supplied(), not_supplied(); }
__global__ void kernel(int *out) { *out = reached() + sizeof(unreached()); }
int main() { return from_host(); }
