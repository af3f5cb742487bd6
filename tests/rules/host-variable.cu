int table[4];
const int constants[] = {1, 2};
__device__ int own;
__global__ void kernel(int i) {
  own = constants[i] + sizeof table + threadIdx.x;
  own = table[i];  // fires
}
