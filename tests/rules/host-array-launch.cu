__global__ void kernel(const int *);
void on_host(int *memory) {
  int local[4];
  kernel<<<1, 1>>>(memory);
  kernel<<<1, 1>>>(local);  // fires
}
