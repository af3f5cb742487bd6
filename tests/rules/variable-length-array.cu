void on_host(int n) { int scratch[n]; }
__global__ void kernel(int n) {
  int listed[] = {1, 2};
  int scratch[n];  // fires
}
