// How host code that hdpp adds ends the program. The `runtime` headers follow `cuda_runtime.h`, and include nothing.
namespace __hdpp { namespace checks {

typedef decltype(sizeof 0) size;

extern "C" int print(int descriptor, const char *format, ...) __asm__("dprintf");
extern "C" int flush(void *stream) __asm__("fflush");
extern "C" __attribute__((noreturn)) void end_program(int status) __asm__("exit");
extern "C" void *allocate_aligned(size alignment, size bytes) __asm__("aligned_alloc");

// `place` is `FILE:LINE`. The format may have a `%s` for the detail.
__attribute__((noreturn)) inline void stop(const char *place, const char *format, const char *detail = "") {
  flush(nullptr);
  print(2, "%s: error: ", place), print(2, format, detail), print(2, "\n");
  end_program(1);
}

inline void check(const char *place, const char *format, cudaError_t error) {
  if (error != cudaSuccess) stop(place, format, cudaGetErrorString(error));
}

inline char *allocate(const char *place, size bytes) {
  void *memory = allocate_aligned(4096, (bytes / 4096 + 1) * 4096);
  if (!memory) stop(place, "the host is out of memory");
  return static_cast<char *>(memory);
}

template <class T> HDPP_HD char *bytes_of(T &object) {
  return const_cast<char *>(&reinterpret_cast<const volatile char &>(object));
}

} }
