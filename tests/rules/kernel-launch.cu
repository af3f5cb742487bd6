__global__ void kernel();
void plain();
void on_host() {
  kernel<<<1, 1>>>();
  kernel();  // fires
  plain<<<1, 1>>>();  // fires
}
__global__ void on_device() { kernel<<<1, 1>>>(); }  // fires
