// about: where a static lives, whichever of its declarations says so
// expect: diagnostics
template <class F> __global__ void run(F f) { f(); }
void launch() {
  static int calls;
  static const int limit = 3;
  static __shared__ int allowed;
  run<<<1, 1>>>([] { calls = 1; });  // error(device)
  run<<<1, 1>>>([] { return limit; });
}

extern __device__ int declared;
int declared = 1;
struct Holder { static int member; };
__device__ int Holder::member;
__device__ int next();
__device__ void device() {
  static int own;
  static int filled = next();  // error
  __device__ __shared__ int twice;  // error
  declared = Holder::member + own;
}
void parameter(__device__ int x);  // error

int in_host;
__shared__ int in_block;
struct Link { int *to; };
__device__ Link sound = {&declared};
__device__ Link dangling[] = {{&declared}, {&in_host}};  // error(device)
__device__ int *shared = &in_block;  // error(device)
constexpr int *unpromoted = &in_host;
__device__ const void *address() { return &unpromoted; }  // error(device)
