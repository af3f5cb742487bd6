// about: default arguments, default member initializers and a variable's type are read for both sides
// expect: diagnostics
int on_host();
__device__ int on_device();
__device__ constexpr int width() { return 1; }

void unused(int = on_device());
__host__ __device__ void used(int = on_device());  // error(host)
void caller() { used(); }
__device__ void device_caller() { used(); }

struct Counter {
  int start = on_host();  // error(device)
  __device__ Counter() {}
};
__global__ void kernel() { Counter counter; }

template <int N> struct Row {};
Row<width()> row;
