// What happens around each launch of a unit whose kernels need more stack, more heap, or the host's variables.
// It stands in nvcc's stubs, so unlike the other headers it is preprocessed. The unit's calls of the runtime's launch
// functions are renamed to those here. Nothing here calls CUDA unless the program does.
#pragma GCC system_header
namespace __hdpp { namespace launches {

typedef decltype(sizeof 0) size;

extern "C" {
int print(int, const char *, ...) __asm__("dprintf");
int flush(void *) __asm__("fflush");
__attribute__((noreturn)) void end_program(int) __asm__("exit");
void *allocate_aligned(size, size) __asm__("aligned_alloc");
int yield() __asm__("sched_yield");
int is_capturing(cudaStream_t, int *) __asm__("cudaStreamIsCapturing");
int pin(void *, size, unsigned) __asm__("cudaHostRegister");
int set_limit(cudaLimit, size) __asm__("cudaDeviceSetLimit");
int wait_for(cudaStream_t) __asm__("cudaStreamSynchronize");
void *map(void *, size, int, int, int, long) __asm__("mmap");
int copy(void *, const void *, size, cudaMemcpyKind) __asm__("cudaMemcpy");
}

__attribute__((noreturn)) inline void stop(const char *format, const char *first, const char *second = "") {
  flush(nullptr);
  print(2, "hdpp: error: "), print(2, format, first, second), print(2, "\n");
  end_program(1);
}

inline char *zeros(size bytes) {
  char *const memory = static_cast<char *>(__builtin_calloc(bytes + 8, 1));
  if (!memory) stop("the host is out of memory", "");
  return memory;
}

// A call of ours that fails leaves no error for the program to find, unless one was there already.
struct Quiet {
  const bool had_error = cudaPeekAtLastError() != cudaSuccess;
  ~Quiet() { if (!had_error) cudaGetLastError(); }
};

// One of the device's limits. It is that of all units together.
struct Limit {
  // What the units ask for, and what the program has set itself.
  size wanted, given;
  // An option gives `wanted`.
  bool is_exact;

  void ask(size bytes, bool exact) {
    if (exact ? !is_exact || bytes > wanted : !is_exact && bytes > wanted) wanted = bytes, is_exact = exact;
  }
  void apply(cudaLimit limit, size by_default, size most, const char *option) const {
    size present = 0;
    if (!wanted || given || cudaDeviceGetLimit(&present, limit) != cudaSuccess || present != by_default) return;
    const size bytes = is_exact || wanted < most ? wanted : most;
    const int error = is_exact || bytes > present ? set_limit(limit, bytes) : 0;
    if (error && is_exact) stop("the device does not take `%s`: %s", option, cudaGetErrorString(cudaError_t(error)));
  }
};

const int most_devices = 64;

inline bool is_captured(cudaStream_t stream) {
  int status = 0;
  return !is_capturing(stream, &status) && status;
}

// Those of `host_random.h`, `host_mirrors.h` and `host_references.h`, if any unit has them.
enum { OfRandom, OfMirrors, OfManaged };
struct Hooks {
  void (*before)(int device, bool is_new);
  void (*after)(int device, cudaStream_t stream, bool has_started);
};

struct Program {
  Limit stack, heap;
  Hooks hooks[3];
  // A page for each device. A reset ends its registration, and so shows that the limits and the variables are gone.
  char *pages[most_devices];
  int is_locked, has_explained;
  // What the stack's limit has come to.
  size stack_bytes;

  static Program &own() {
    static Program program;
    return program;
  }

  bool is_new(int device) {
    cudaPointerAttributes known = {};
    const int read_and_write = 3, private_and_anonymous = 0x22;
    if (!pages[device]) pages[device] = static_cast<char *>(map(nullptr, 4096, read_and_write, private_and_anonymous, -1, 0));
    if (cudaPointerGetAttributes(&known, pages[device]) == cudaSuccess && known.type != cudaMemoryTypeUnregistered) return false;
    const unsigned is_portable = 1;
    pin(pages[device], 8, is_portable);
    return true;
  }

  // Each resident thread gets a whole stack, so that takes at most a quarter of the free memory, and the heap an eighth.
  void set_limits(int device) {
    size unused = 0, total = 0;
    int processors = 1, threads = 1;
    cudaMemGetInfo(&unused, &total);
    cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device);
    cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerMultiProcessor, device);
    stack.apply(cudaLimitStackSize, 1024, unused / 4 / processors / threads / 16 * 16, "--device-stack");
    heap.apply(cudaLimitMallocHeapSize, 8 << 20, unused / 8, "--device-heap");
    cudaDeviceGetLimit(&stack_bytes, cudaLimitStackSize);
  }

  // The device does not tell an overflow of the stack from any other stray address.
  cudaError_t explain(cudaError_t error) {
    const bool may_be_stack = stack.wanted && (error == cudaErrorIllegalAddress || error == cudaErrorHardwareStackError);
    if (may_be_stack && !__sync_lock_test_and_set(&has_explained, 1))
      flush(nullptr), print(2, "hdpp: note: a kernel has failed, and may have run out of its stack of %zu bytes; raise that with `--device-stack`\n", stack_bytes);
    return error;
  }

  template <class Launch> cudaError_t around(cudaStream_t stream, Launch launch) {
    int device = 0;
    if (cudaGetDevice(&device) != cudaSuccess) return launch();
    if (device >= most_devices) stop("there are too many devices", "");
    if (is_captured(stream)) {
      if (hooks[OfMirrors].before) stop("a kernel that uses the host's variables cannot be captured in a graph", "");
      return launch();
    }
    while (__sync_lock_test_and_set(&is_locked, 1)) yield();
    {
      const Quiet quiet;
      const bool is_first = is_new(device);
      if (is_first) set_limits(device);
      for (const Hooks &own : hooks) if (own.before) own.before(device, is_first);
    }
    const cudaError_t error = launch();
    for (const Hooks &own : hooks) if (own.after) own.after(device, stream, error == cudaSuccess);
    __sync_lock_release(&is_locked);
    return error;
  }
};

} }

// Starts what the unit calls in place of one of the runtime's functions. Those are weak, since not every version has all.
#define HDPP_WRAP(name, parameters)                                                          \
  extern "C" __attribute__((weak)) cudaError_t __hdpp_real_##name parameters __asm__(#name); \
  extern "C" __attribute__((weak)) cudaError_t __hdpp_##name parameters

// A null stream means the thread's in `_ptsz`.
#define HDPP_HOOK_ONE(name, parameters, arguments, stream) \
  HDPP_WRAP(name, parameters) { return ::__hdpp::launches::Program::own().around(stream, [&] { return __hdpp_real_##name arguments; }); }
#define HDPP_HOOK(name, parameters, arguments, stream) \
  HDPP_HOOK_ONE(name, parameters, arguments, stream)   \
  HDPP_HOOK_ONE(name##_ptsz, parameters, arguments, (stream) ? (stream) : cudaStream_t(2))
#define HDPP_HOOK_PLAIN(name)                                                                                          \
  HDPP_HOOK(name, (const void *kernel, dim3 grid, dim3 block, void **values, decltype(sizeof 0) shared, cudaStream_t stream), \
            (kernel, grid, block, values, shared, stream), stream)

HDPP_HOOK_PLAIN(cudaLaunchKernel)
HDPP_HOOK_PLAIN(__cudaLaunchKernel)
HDPP_HOOK_PLAIN(cudaLaunchCooperativeKernel)
HDPP_HOOK(cudaLaunchKernelExC, (const cudaLaunchConfig_t *shape, const void *kernel, void **values), (shape, kernel, values), shape->stream)
HDPP_HOOK(cudaGraphLaunch, (cudaGraphExec_t graph, cudaStream_t stream), (graph, stream), stream)

#define HDPP_HOOK_WAIT(name, parameters, arguments) \
  HDPP_WRAP(name, parameters) { return ::__hdpp::launches::Program::own().explain(__hdpp_real_##name arguments); }

HDPP_HOOK_WAIT(cudaDeviceSynchronize, (), ())
HDPP_HOOK_WAIT(cudaEventSynchronize, (cudaEvent_t event), (event))
HDPP_HOOK_WAIT(cudaStreamSynchronize, (cudaStream_t stream), (stream))
HDPP_HOOK_WAIT(cudaStreamSynchronize_ptsz, (cudaStream_t stream), (stream))
HDPP_HOOK_WAIT(cudaMemcpy, (void *to, const void *from, decltype(sizeof 0) bytes, cudaMemcpyKind kind), (to, from, bytes, kind))
HDPP_HOOK_WAIT(cudaMemcpy_ptds, (void *to, const void *from, decltype(sizeof 0) bytes, cudaMemcpyKind kind), (to, from, bytes, kind))

HDPP_WRAP(cudaDeviceSetLimit, (cudaLimit limit, decltype(sizeof 0) bytes)) {
  ::__hdpp::launches::Program &program = ::__hdpp::launches::Program::own();
  if (limit == cudaLimitStackSize) program.stack.given = program.stack_bytes = bytes;
  if (limit == cudaLimitMallocHeapSize) program.heap.given = bytes;
  return __hdpp_real_cudaDeviceSetLimit(limit, bytes);
}
