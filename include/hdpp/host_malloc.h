// The C library's allocation functions, on the shared heap. Each thread keeps a few small blocks, and needs no lock for them.
// The CUDA driver gets glibc's own, since it pins and locks what it allocates. `free` tells them apart by address.
#pragma once
#include <dlfcn.h>
#include <errno.h>
#include <sched.h>
#include <string.h>

#include "host_heap.h"

extern "C" {
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t), *__libc_memalign(size_t, size_t);
void __libc_free(void *);
}

namespace __hdpp::heap {

constexpr size CachedClasses = 64, CachedBlocks = 16;

// A thread that has allocated. It does not end while a kernel may be using its stack.
struct Thread {
  Free *cached[CachedClasses];
  unsigned char room[CachedClasses];
  bool is_known, is_lent;
  size arena;
  pthread_t handle;
  Thread *next;
};
inline thread_local __attribute__((tls_model("initial-exec"))) Thread self;
inline Thread *threads;
inline Lock threads_lock;

inline void end_thread(void *) {
  memset(self.room, 0, sizeof self.room);
  for (Free *&list : self.cached)
    while (Free *const block = list) list = block->next, release(reinterpret_cast<char *>(block));
  const Held held(threads_lock);
  while (self.is_lent) threads_lock.unlock(), sched_yield(), threads_lock.lock();
  Thread **link = &threads;
  while (*link != &self) link = &(*link)->next;
  *link = self.next;
}

inline void meet_thread() {
  static pthread_key_t key;
  static size count;
  self.is_known = true, self.handle = pthread_self();
  memset(self.room, CachedBlocks, sizeof self.room);
  {
    const Held held(threads_lock);
    if (!count) pthread_key_create(&key, end_thread);
    self.arena = count++ % ArenasPerArea, self.next = threads, threads = &self;
  }
  pthread_setspecific(key, &self);
}

// The driver's code.
inline size driver_start, driver_bytes;
inline bool is_driver(const void *caller) { return size(caller) - driver_start < driver_bytes; }

__attribute__((noinline)) inline void *allocate_anew(size bytes, size alignment) {
  if (!self.is_known) meet_thread();
  void *const block = bytes < Largest && alignment < Largest ? take(self.arena, whole_for(bytes), alignment) : nullptr;
  if (!block) errno = ENOMEM;
  return block;
}

inline void *allocate(size bytes) {
  const size number = whole_for(bytes) / 16;
  Free *const block = bytes < 16 * (CachedClasses - 2) ? self.cached[number] : nullptr;
  if (!block) return allocate_anew(bytes, 16);
  self.cached[number] = block->next, self.room[number]++;
  return block;
}

inline void *allocate_aligned(const void *caller, size alignment, size bytes) {
  if (alignment & (alignment - 1)) return errno = EINVAL, nullptr;
  return is_driver(caller) ? __libc_memalign(alignment, bytes) : alignment <= 16 ? allocate(bytes) : allocate_anew(bytes, alignment);
}

inline void deallocate(void *block) {
  if (!owns(block)) return __libc_free(block);
  const size number = whole_of(block) / 16;
  if (number >= CachedClasses || !self.room[number]) return release(static_cast<char *>(block));
  static_cast<Free *>(block)->next = self.cached[number];
  self.cached[number] = static_cast<Free *>(block), self.room[number]--;
}

inline void *allocate_zeros(size bytes) {
  char *const block = static_cast<char *>(allocate(bytes));
  if (!block || bytes < 16 * Granule || !discard(block, bytes)) return block ? memset(block, 0, bytes) : nullptr;
  memset(block, 0, Granule), memset(block + bytes - Granule, 0, Granule);
  return block;
}

inline void *reallocate(void *block, size bytes) {
  if (!bytes) return deallocate(block), nullptr;
  if (bytes < Largest) {
    Arena &arena = arena_of(block);
    const Held held(arena.lock);
    if (arena.resize(static_cast<char *>(block), whole_for(bytes))) return block;
  }
  void *const moved = allocate(bytes);
  if (moved) memcpy(moved, block, whole_of(block) - 8), deallocate(block);
  return moved;
}

// Around `fork`, so that the child gets no lock that is held.
template <class Act> void each_lock(Act act) {
  act(threads_lock);
  for (Arena &arena : arenas) act(arena.lock);
  for (Area &area : areas) act(area.lock);
}

} // namespace __hdpp::heap

// Each object of the program has these, so they are weak.
#define HDPP_EXPORT extern "C" __attribute__((weak, visibility("default")))
#define HDPP_CALLER __builtin_return_address(0)

HDPP_EXPORT void *malloc(size_t bytes) noexcept {
  return __hdpp::heap::is_driver(HDPP_CALLER) ? __libc_malloc(bytes) : __hdpp::heap::allocate(bytes);
}
HDPP_EXPORT void free(void *block) noexcept { __hdpp::heap::deallocate(block); }
HDPP_EXPORT void *calloc(size_t count, size_t each) noexcept {
  if (__hdpp::heap::is_driver(HDPP_CALLER)) return __libc_calloc(count, each);
  return __hdpp::heap::allocate_zeros(__builtin_mul_overflow(count, each, &each) ? ~size_t(0) : each);
}
HDPP_EXPORT void *realloc(void *block, size_t bytes) noexcept {
  if (__hdpp::heap::owns(block)) return __hdpp::heap::reallocate(block, bytes);
  return block || __hdpp::heap::is_driver(HDPP_CALLER) ? __libc_realloc(block, bytes) : __hdpp::heap::allocate(bytes);
}
HDPP_EXPORT void *aligned_alloc(size_t alignment, size_t bytes) noexcept { return __hdpp::heap::allocate_aligned(HDPP_CALLER, alignment, bytes); }
HDPP_EXPORT void *memalign(size_t alignment, size_t bytes) noexcept { return __hdpp::heap::allocate_aligned(HDPP_CALLER, alignment, bytes); }
HDPP_EXPORT void *valloc(size_t bytes) noexcept { return __hdpp::heap::allocate_aligned(HDPP_CALLER, __hdpp::heap::Granule, bytes); }
HDPP_EXPORT int posix_memalign(void **result, size_t alignment, size_t bytes) noexcept {
  if (alignment < sizeof(void *) || alignment & (alignment - 1)) return EINVAL;
  void *const block = __hdpp::heap::allocate_aligned(HDPP_CALLER, alignment, bytes);
  return block ? (*result = block, 0) : ENOMEM;
}
HDPP_EXPORT size_t malloc_usable_size(void *block) noexcept {
  if (__hdpp::heap::owns(block)) return __hdpp::layout::whole_of(block) - 8;
  return reinterpret_cast<size_t (*)(void *)>(dlsym(RTLD_NEXT, "malloc_usable_size"))(block);
}
