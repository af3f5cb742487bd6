// about: arithmetic on GNU's complex numbers calls the host, and nvcc drops that without a word
// expect: rejected
__host__ __device__ inline void square(__complex__ double *z) {
  z[0] = z[1] * z[1];  // error
}
__global__ void kernel(__complex__ double *z) { square(z); }
