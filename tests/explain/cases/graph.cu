void log_it(const char *);
inline void report() { log_it("odd"); }
#pragma clang force_cuda_host_device begin
inline bool is_odd(int);
inline bool is_even(int n) { return n == 0 || is_odd(n - 1); }
inline bool is_odd(int n) { report(); return n != 0 && is_even(n - 1); }
#pragma clang force_cuda_host_device end
namespace text {
template <char... C> __device__ int tag(const int &) { return is_odd(1); }
}
__device__ int handler() { return 0; }
__device__ int (*table[])() = {handler};
__global__ void first() { is_even(4); }
__global__ void second() { text::tag<'"', '\\'>(table[0]()); }
// run: graph FILE
// run: graph FILE --format dot
// run: graph FILE --why log_it
// run: graph FILE --why tag
// run: graph FILE --why even
