__host__ int f(int);
__device__ int f(long);
__global__ void kernel() { f(1); }  // explain
