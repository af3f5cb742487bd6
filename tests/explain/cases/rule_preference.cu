__host__ __device__ int f(int, int = 0);
__device__ int f(int);
__device__ int caller() { return f(1); }  // explain
