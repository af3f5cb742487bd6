int host();
__device__ int device();
inline __host__ __device__ int reached() { return host(); }  // fires
inline __host__ __device__ int unreached() { return host(); }
inline __host__ __device__ int from_host() { return host() + device(); }  // fires
__global__ void kernel(int *out) { *out = reached() + sizeof(unreached()); }
int main() { return from_host(); }
