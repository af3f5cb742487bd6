__host__ float halve(float x) { return x / 2; }
__device__ double halve(double x) { return x / 2; }

__global__ void kernel(float *value) { *value = halve(*value); }
