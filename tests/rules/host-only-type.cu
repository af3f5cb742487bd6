namespace lib { template <class T> struct Tensor { T *data; }; }
#pragma hdpp host_only(lib::Tensor)
struct Batch { lib::Tensor<float> inputs[2]; };
struct Job : Batch {};
struct Tensor { float *data; };
__global__ void by_pointer(Job *, Tensor) {}
__global__ void by_value(Job job) {}  // fires
void on_host(Job) {}
