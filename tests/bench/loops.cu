// Kernel loops, and the kernels that one would write by hand. `scripts/bench_loops.py` compares them.
// With HANDWRITTEN this has only the latter, and plain nvcc builds it.
#include <stdio.h>

#ifdef HANDWRITTEN
__global__ void saxpy_kernel(int n, float a, const float *x, float *y) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) y[i] += a * x[i];
}

__global__ void stencil_kernel(int rows, int columns, const float *in, float *out) {
  for (int i = 1 + blockIdx.y * blockDim.y + threadIdx.y; i < rows - 1; i += blockDim.y * gridDim.y)
    for (int j = 1 + blockIdx.x * blockDim.x + threadIdx.x; j < columns - 1; j += blockDim.x * gridDim.x) {
      const int at = i * columns + j;
      out[at] = 0.25f * (in[at - 1] + in[at + 1] + in[at - columns] + in[at + columns]);
    }
}

__device__ float warp_sum(float sum) {
  for (int distance = 16; distance; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
  return sum;
}

__global__ void dot_kernel(int n, const float *x, const float *y, float *partials) {
  __shared__ float of_warps[32];
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) sum += x[i] * y[i];
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  sum = warp_sum(threadIdx.x < blockDim.x / 32 ? of_warps[threadIdx.x] : 0);
  if (threadIdx.x == 0) partials[blockIdx.x] = sum;
}

const int blocks = 2048;

void saxpy(int n, float a, const float *x, float *y) {
  saxpy_kernel<<<blocks, 256>>>(n, a, x, y);
  cudaDeviceSynchronize();
}

void stencil(int rows, int columns, const float *in, float *out) {
  stencil_kernel<<<dim3(16, blocks / 16), 256>>>(rows, columns, in, out);
  cudaDeviceSynchronize();
}

float dot(int n, const float *x, const float *y) {
  static float *partials;
  if (!partials) cudaMallocHost(&partials, blocks * sizeof(float));
  dot_kernel<<<blocks, 256>>>(n, x, y, partials);
  cudaDeviceSynchronize();
  float sum = 0;
  for (int block = 0; block < blocks; block++) sum += partials[block];
  return sum;
}
#else
void saxpy(int n, float a, const float *x, float *y) {
#pragma hdpp kernel for
  for (int i = 0; i < n; i++) y[i] += a * x[i];
}

void stencil(int rows, int columns, const float *in, float *out) {
#pragma hdpp kernel for collapse(2)
  for (int i = 1; i < rows - 1; i++)
    for (int j = 1; j < columns - 1; j++) {
      const int at = i * columns + j;
      out[at] = 0.25f * (in[at - 1] + in[at + 1] + in[at - columns] + in[at + columns]);
    }
}

float dot(int n, const float *x, const float *y) {
  float sum = 0;
#pragma hdpp kernel for reduction(+: sum)
  for (int i = 0; i < n; i++) sum += x[i] * y[i];
  return sum;
}
#endif

// Prints the least time of each, in milliseconds.
int main() {
  const int side = 8192, n = side * side;
  float *x, *y;
  cudaEvent_t start, end;
  if (cudaMalloc(&x, n * sizeof(float)) || cudaMalloc(&y, n * sizeof(float))) return 1;
  cudaMemset(x, 0, n * sizeof(float)), cudaMemset(y, 0, n * sizeof(float));
  cudaEventCreate(&start), cudaEventCreate(&end);
  for (int which = 0; which < 3; which++) {
    float least = 1e9f;
    for (int round = 0; round < 50; round++) {
      cudaEventRecord(start);
      if (which == 0) saxpy(n, 2, x, y);
      if (which == 1) stencil(side, side, x, y);
      if (which == 2 && dot(n, x, y) != 0) return 1;
      cudaEventRecord(end), cudaEventSynchronize(end);
      float time;
      cudaEventElapsedTime(&time, start, end);
      least = time < least ? time : least;
    }
    printf("%f\n", least);
  }
  return cudaGetLastError() != cudaSuccess;
}
