inline unsigned lane() { __syncwarp(); return 1; }
template <class T> T through(T x) { return x + lane(); }
inline unsigned guarded(unsigned x) {
#ifdef __CUDA_ARCH__
  return __popc(x);
#else
  return x;
#endif
}
struct OnDevice { __device__ unsigned operator()() const { return 4; } };
template <class F> unsigned apply(F f) { return f(); }
constexpr unsigned constant(unsigned x) { return x; }
#pragma clang force_cuda_host_device begin
inline unsigned forced() { return 2; }
__device__ inline unsigned called_by_the_host() { return 3; }
#pragma clang force_cuda_host_device end

unsigned on_host() { return guarded(1) + called_by_the_host(); }
__global__ void kernel(unsigned *out) { *out = through(1u) + guarded(*out) + constant(*out) + forced() + apply(OnDevice()); }
