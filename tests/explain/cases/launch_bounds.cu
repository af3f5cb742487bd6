// run: calls FILE --side device
constexpr int threads(int warps) { return 32 * warps; }
template <int N> __global__ void __attribute__((launch_bounds(threads(N)))) kernel() {}
template __global__ void kernel<2>();
__global__ void __attribute__((launch_bounds(threads(4), 2))) plain() {}
