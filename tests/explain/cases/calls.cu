__host__ int f(int);
__device__ int f(long);
__host__ int twin();
__device__ int twin();
__host__ __device__ int same();
__host__ __device__ int caller() {
  same();
#ifdef __CUDA_ARCH__
  same();
#endif
  twin();
  return f(1);
}
__global__ void kernel() { f(1); }
// run: calls FILE
// run: calls FILE --divergent
// run: calls FILE --divergent --side host --format json
