__global__ void kernel() {
  __shared__ int tile[8];
  static __device__ int kept;
  __device__ int automatic;  // fires
}
void on_host() { __shared__ int tile[8]; }  // fires
void with_storage() { static __shared__ int tile[8]; }
extern __shared__ int lone;  // fires
