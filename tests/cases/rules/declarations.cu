// about: faults of a declaration that no call is needed to show
// expect: diagnostics
__device__ void twice() {}
__device__ void twice() {}  // error
__host__ void twice() {}
__host__ int result();
__device__ long result();
__host__ long result();  // error

struct Friendly { friend __device__ void befriended(Friendly); };
__host__ __device__ void befriended(Friendly);  // error
__device__ void earlier();
struct Later { friend __host__ __device__ void earlier(); };  // error

namespace library { __device__ int imported(); }
using library::imported;
constexpr int imported() { return 1; }  // error

template <class T> struct Box { __host__ __device__ Box(T); };
template <class T> __device__ Box(T *) -> Box<T>;  // error
template <class T> Box(T **) -> Box<T>;

struct Built { __global__ Built(); };  // error
__global__ void fixed(__grid_constant__ const int x);
__global__ void changing(__grid_constant__ int x);  // error
__device__ void no_kernel(__grid_constant__ const int x);  // error
void launch(int (*pointer)()) { pointer<<<1, 1>>>(); }  // error

struct Shape { __device__ virtual void draw() = 0; };
struct Hiding : Shape { void draw(); };
void abstract() { Hiding shape; }  // error
