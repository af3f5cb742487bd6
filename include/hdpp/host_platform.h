// How the device gets at the host's memory, and the life of the managed area: from the start of `main` to its end.
#pragma once
#include <cuda_runtime_api.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "host_malloc.h"

extern "C" __attribute__((weak)) char __libc_single_threaded;

namespace __hdpp::platform {

using namespace heap;

template <class... Details> [[noreturn]] void stop(const char *format, Details... details) {
  fflush(nullptr);
  dprintf(2, "hdpp: error: "), dprintf(2, format, details...), dprintf(2, "%s", "\n");
  exit(1);
}

inline int attribute(cudaDeviceAttr which, int device) {
  int value = 0;
  return cudaDeviceGetAttribute(&value, which, device) == cudaSuccess ? value : 0;
}

enum class Memory { ByDevice, Managed, Mapped, System };

inline Memory chosen_memory() {
  const char *const name = getenv("HDPP_MEMORY"), *const names[] = {"", "managed", "mapped", "system"};
  for (int kind = 0; kind < 4; kind++)
    if (!strcmp(name ? name : "", names[kind])) return Memory(kind);
  stop("HDPP_MEMORY is `%s`, but must be `managed`, `mapped` or `system`", name);
}

// Whether kernels follow any pointer, so that nothing has to be registered.
inline bool reaches_all(int device) {
  const Memory memory = chosen_memory();
  const bool does = attribute(cudaDevAttrPageableMemoryAccess, device);
  if (memory == Memory::System && !does) stop("HDPP_MEMORY is `%s`, but this device does not reach all of the host's memory", "system");
  return does && (memory == Memory::ByDevice || memory == Memory::System);
}

inline size page_size() { return size(sysconf(_SC_PAGESIZE)); }
inline char *new_pages(size bytes) {
  void *const start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) dprintf(2, "hdpp: error: the host is out of memory\n"), _exit(1);
  return static_cast<char *>(start);
}
inline void move_pages(char *from, size bytes, char *to) {
  if (mremap(from, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, to) == MAP_FAILED) dprintf(2, "hdpp: error: the heap cannot be kept\n"), _exit(1);
}

// Some drivers do no atomics on a file's pages, so the program's variables get others.
inline void detach_variables() {
  if (!&__libc_single_threaded || !__libc_single_threaded) return;
  dl_iterate_phdr([](dl_phdr_info *object, size_t, void *) {
    size start = 0, end = 0;
    for (const auto *own = object->dlpi_phdr; own != object->dlpi_phdr + object->dlpi_phnum; own++) {
      const size address = object->dlpi_addr + own->p_vaddr;
      if (own->p_type == PT_GNU_RELRO) start = std::max(start, address + own->p_memsz);
      if (own->p_type == PT_LOAD && own->p_flags & PF_W) start = std::max(start, address), end = round_up(address + own->p_filesz, page_size());
    }
    start -= start % page_size();
    if (start < end) move_pages((char *)memcpy(new_pages(end - start), (char *)start, end - start), end - start, (char *)start);
    return 1;
  }, nullptr);
}

// Copies the managed area to new pages, less the insides of free blocks. With `replaces` they take its place at once.
inline char *copy_managed_area(bool replaces) {
  const Area &area = areas[Managed];
  char *const twin = new_pages(area.bytes), *const is_idle = new_pages(area.bytes / Granule);
  for (size number = Managed * ArenasPerArea; number < 2 * ArenasPerArea; number++)
    for (Free *const first : arenas[number].lists)
      for (Free *block = first && whole_of(first) > Granule ? first : nullptr; block; block = block->next) {
        const size start = size((char *)(block + 1) - area.base), end = start + whole_of(block) - Smallest;
        for (size at = round_up(start, Granule); at + Granule <= end; at += Granule) is_idle[at / Granule] = true;
      }
  for (size start = 0, end; start < area.bytes; start = end) {
    end = start < area.top ? std::min(start + 64 * Granule, area.bytes) : area.bytes;
    for (size at = start; at < std::min(end, area.top); at += Granule)
      if (!is_idle[at / Granule]) memcpy(twin + at, area.base + at, Granule);
    if (replaces) move_pages(twin + start, end - start, area.base + start);
  }
  munmap(is_idle, area.bytes / Granule);
  return twin;
}

// Launches take turns, and neither `fork` nor the end of `main` comes within one.
// A launch that stops the program still holds it.
inline Lock launch_lock{PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
inline std::atomic<bool> is_in_main;
inline bool has_managed_pages;

// CUDA may take its memory back before the last destructor runs.
inline void end_main() {
  const Held held(launch_lock);
  is_in_main = false;
  if (!has_managed_pages) return;
  each_lock([](Lock &lock) { lock.lock(); });
  copy_managed_area(true), has_managed_pages = false;
  each_lock([](Lock &lock) { lock.unlock(); });
}

// A child process loses managed memory, so it gets a copy.
inline void prepare_for_forks() {
  static char *twin;
  const auto before = [] {
    launch_lock.lock(), each_lock([](Lock &lock) { lock.lock(); });
    twin = has_managed_pages ? copy_managed_area(false) : nullptr;
  };
  const auto in_parent = [] {
    if (twin) munmap(twin, areas[Managed].bytes);
    each_lock([](Lock &lock) { lock.unlock(); }), launch_lock.unlock();
  };
  const auto in_child = [] {
    if (twin) move_pages(twin, areas[Managed].bytes, areas[Managed].base), has_managed_pages = false;
    threads = self.is_known ? &self : nullptr, self.next = nullptr;
    each_lock([](Lock &lock) { lock.unlock(); }), launch_lock = {PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
  };
  pthread_atfork(before, in_parent, in_child);
}

inline void find_driver() {
  dl_iterate_phdr([](dl_phdr_info *object, size_t, void *) {
    for (const auto *own = object->dlpi_phdr; own != object->dlpi_phdr + object->dlpi_phnum; own++)
      if (own->p_type == PT_LOAD && own->p_flags & PF_X && strstr(object->dlpi_name, "/libcuda.so"))
        driver_start = object->dlpi_addr + own->p_vaddr, driver_bytes = own->p_memsz;
    return 0;
  }, nullptr);
}

// The runtime then cannot destroy the context, and with it the area's addresses, when the program ends.
inline void keep_context(int device) {
  void *const driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD), *context;
  if (void *const retain = driver ? dlsym(driver, "cuDevicePrimaryCtxRetain") : nullptr) reinterpret_cast<int (*)(void **, int)>(retain)(&context, device);
}

// The managed area is one allocation, whose pages cost nothing until they are touched. With no device there is none.
inline void open_managed_area(bool is_demanded) {
  int count = 0, device = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess || cudaGetDevice(&device) != cudaSuccess) return;
  find_driver();
  for (int other = 0; other < count && !is_demanded; other++)
    if (!attribute(cudaDevAttrConcurrentManagedAccess, other) || attribute(cudaDevAttrPageableMemoryAccess, other)) return;
  size_t unused = 0, total = 0;
  void *start = nullptr;
  cudaError_t error = cudaMemGetInfo(&unused, &total);
  const size bytes = total / 4 * 3 / Granule * Granule;
  if (error == cudaSuccess) error = cudaMallocManaged(&start, bytes + Granule);
  if (error != cudaSuccess && is_demanded) stop("HDPP_MEMORY is `managed`, but there is no such memory: %s", cudaGetErrorString(error));
  if (error != cudaSuccess) return;
  keep_context(device);
  areas[Managed].base = (char *)round_up(size(start), Granule), areas[Managed].bytes = bytes;
  has_managed_pages = true, preferred_area = Managed;
}

inline void start_main(bool has_kernels) {
  is_in_main = true;
  prepare_for_forks();
  const Memory memory = chosen_memory();
  if (has_kernels) detach_variables();
  if (has_kernels && (memory == Memory::ByDevice || memory == Memory::Managed)) open_managed_area(memory == Memory::Managed), cudaGetLastError();
  // The C library's own calls of `exit` cannot be replaced. This runs before the handlers that CUDA has just left.
  atexit(end_main);
}

} // namespace __hdpp::platform
