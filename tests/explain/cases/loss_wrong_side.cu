__host__ int f(int);
__device__ int f(long);
__host__ __device__ int caller() { return f(1); }  // explain
