__host__ int f(int);
__host__ __device__ int f(long);
__host__ __device__ int caller() { return f(1); }
// run: explain FILE:3 --side device
// run: explain FILE:3 --side device -fgpu-exclude-wrong-side-overloads
