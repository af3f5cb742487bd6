struct Member { __device__ ~Member() {} };
struct Holder { Member one, other; };
int host_only();
struct Twice { __device__ int operator()(int x) const { return 2 * x; } };

# 1 "library.h" 3
__device__ inline int deepest(int x) { return x; }
template <class F> __device__ int inner(F f) { return f(deepest(1)); }
template <class F> __device__ int apply(F f) { return inner(f); }
__host__ __device__ inline int faulty() { return host_only(); }
__device__ inline int through() { return faulty(); }
# 13 "folding.cu"

__global__ void kernel(int *out) {
  Holder holder;
  *out = apply(Twice()) + through();
}
// run: graph FILE
// run: graph FILE --all
// run: graph FILE --why deepest
