#pragma clang force_cuda_host_device begin
int f(long);
#pragma clang force_cuda_host_device end
int f(int);
__constant__ int scale;
__global__ void kernel() { f(scale); }  // explain --format json --side device
// run: calls FILE --format json
// run: targets FILE --format json
// run: graph FILE --format json
