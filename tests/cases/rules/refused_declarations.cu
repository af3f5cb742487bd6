// about: a declaration that is refused causes no later error
// expect: diagnostics
__host__ int a(int);
__host__ __device__ int a(int);  // error
__device__ int a(int);
int host_a() { return a(1); }
__device__ int device_a() { return a(1); }

__host__ __device__ int b(int) { return 0; }
__host__ int b(int) { return 1; }  // error
__device__ int b(int) { return 2; }  // error
int host_b() { return b(1); }
__device__ int device_b() { return b(1); }

__global__ void c(int) {}
__host__ void c(int) {}  // error
__device__ void c(int) {}  // error
void host_c() { c<<<1, 1>>>(1); }
__host__ void d(int) {}
__global__ void d(int) {}  // error
void host_d() { d(1); }

int e(int) { return 0; }
int e(int) { return 1; }  // error
int host_e() { return e(1); }
__device__ int f(int);
__device__ long f(int);  // error
__device__ int device_f() { return f(1); }

__device__ int g(int);
constexpr int g(int) { return 0; }  // error
__device__ int device_g() { return g(1); }

struct S {
  __host__ int m();
  __host__ __device__ int m();  // error
  __device__ int m();
  __host__ __device__ S();
  __device__ S();  // error
  __host__ ~S();
  __device__ ~S();  // error
};
int host_s(S &s) { return s.m(); }
__device__ int device_s(S &s) { return s.m(); }

template <class T> __host__ __device__ T t(T x) { return x; }
template <class T> __device__ T t(T x) { return x; }  // error
template <class T> __host__ T t(T x) { return x; }  // error
int host_t() { return t(1); }
__device__ int device_t() { return t(1); }
extern "C" __host__ __device__ int u(int) { return 0; }
extern "C" __host__ int u(int) { return 0; }  // error
int host_u() { return u(1); }

__global__ int returns(int) { return 0; }  // error
struct K { __global__ void member() {} };  // error
__host__ __global__ void two() {}  // error
void host_two() { two(); }
__device__ __global__ void three() {}  // error
int only_host();
__host__ int v();
__host__ __device__ int v() { return only_host(); }  // error
__device__ int only_device();
__device__ int w();
__host__ __device__ int w() { return only_device(); }  // error
__device__ int device_w() { return w(); }
