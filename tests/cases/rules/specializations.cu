// about: explicit specializations and instantiations against templates of each target
// expect: diagnostics
struct H {}; struct D {}; struct B {};
template <class T> __host__ __device__ B both(T) { return {}; }
template <> __host__ __device__ B both(int) { return {}; }
template <> B both(char) { return {}; }  // error
template <> __device__ B both(short) { return {}; }  // error
template <> __host__ B both(long) { return {}; }  // error
template __host__ __device__ B both(float);
template B both(double);  // error
template __device__ B both(bool);  // error

template <class T> constexpr int implied(T) { return 0; }
template <> constexpr int implied(int) { return 1; }
template <> int implied(char) { return 1; }
template <> __host__ __device__ constexpr int implied(short) { return 1; }  // error
template <> __device__ int implied(long) { return 1; }  // error
template <> __host__ int implied(bool) { return 1; }
template int implied(float);
__device__ int use_implied() { return implied(1) + implied('a') + implied(1.f); }

template <class T> __host__ H pair(T) { return {}; }
template <class T> __device__ D pair(T) { return {}; }
template <> __host__ H pair(int) { return {}; }
template <> __device__ D pair(int) { return {}; }
template __device__ D pair(char);
template H pair(char);
template <> __device__ H pair(long);  // error

template <class T> __host__ __device__ int mixed(T, int) { return 0; }
template <class T> __device__ int mixed(int, T) { return 0; }
template <class T> int mixed(T, T) { return 0; }
template <> __host__ __device__ int mixed(int, int) { return 1; }
template <> __device__ int mixed(int, int) { return 2; }
template <> int mixed(int, int) { return 3; }
template <class T> __host__ __device__ int general(T) { return 0; }
template <class T> __device__ int general(T *) { return 0; }
template <> __host__ __device__ int general(int *) { return 1; }
template <> __device__ int general(char *) { return 1; }
void use_general(int *p) { general(p); }

template <class T> __global__ void kernel(T) {}
template <> __global__ void kernel(int) {}
template <> void kernel(char) {}  // error
template __global__ void kernel(float);
template void kernel(double);  // error

template <class T> struct Box { __host__ __device__ int get(); __device__ int peek(); template <class U> __host__ __device__ int as(); };
template <> __host__ __device__ int Box<int>::get() { return 0; }
template <> __device__ int Box<int>::peek() { return 0; }
template <> int Box<char>::get() { return 0; }  // error
template <> int Box<char>::peek() { return 0; }  // error
template <> template <> __host__ __device__ int Box<int>::as<int>() { return 0; }
template <> template <> int Box<int>::as<char>() { return 0; }  // error
struct Friendly { friend __host__ __device__ B both<Friendly>(Friendly); friend __device__ D pair<>(Friendly); };
#pragma clang force_cuda_host_device begin
template <class T> int forced(T) { return 0; }
template <> int forced(int) { return 1; }
template <class T> __device__ int forced_device(T) { return 0; }
template <> __device__ int forced_device(int) { return 1; }
template <> B both(unsigned) { return {}; }  // error
#pragma clang force_cuda_host_device end
template <> int forced(char) { return 1; }
template <> __host__ __device__ int forced(long) { return 1; }  // error
__device__ int use_forced() { return forced(1) + forced('a') + forced_device(1); }
