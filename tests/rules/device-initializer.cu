struct Empty { __device__ Empty() {} };
struct Fills { int x; __device__ Fills() { x = 1; } };
__device__ Empty empty;
__constant__ int constant = 2 * 3;
__device__ Fills fills;  // fires
__global__ void kernel() { __shared__ int zeroed = 0; }  // fires
