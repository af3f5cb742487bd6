// Mutexes among the threads of one device, on glibc's `pthread_mutex_t`. An unlocked one has the host's bytes.
namespace __hdpp { namespace locks {

struct Mutex {
  unsigned is_locked, depth;
  unsigned long long owner;
  int kind;
  HDPP_HD bool is_recursive() const { return (kind & 3) == 1; }
};

// A number for this thread of this grid. It is never zero.
HDPP_HD inline unsigned long long self() {
  unsigned x, y, z, width, height;
  asm("mov.u32 %0, %%ctaid.x; mov.u32 %1, %%ctaid.y; mov.u32 %2, %%ctaid.z; mov.u32 %3, %%nctaid.x; mov.u32 %4, %%nctaid.y;"
      : "=r"(x), "=r"(y), "=r"(z), "=r"(width), "=r"(height));
  return (((unsigned long long)z * height + y) * width + x) * 1024 + ::__hdpp::thread_in_block() + 1;
}

HDPP_HD inline int pthread_mutex_trylock(void *mutex) {
  const int is_busy = 16;
  Mutex &own = *static_cast<Mutex *>(mutex);
  if (own.is_recursive() && ::__hdpp::atomics::load_n(&own.owner, 0) == self()) return own.depth++, 0;
  if (::__hdpp::atomics::load_n(&own.is_locked, 0) || !::__hdpp::atomics::bool_compare_and_swap(&own.is_locked, 0, 1)) return is_busy;
  if (own.is_recursive()) ::__hdpp::atomics::store_n(&own.owner, self(), 0);
  return 0;
}
HDPP_HD inline int pthread_mutex_lock(void *mutex) {
  while (locks::pthread_mutex_trylock(mutex)) ::__hdpp::once::pause();
  return 0;
}
HDPP_HD inline int pthread_mutex_unlock(void *mutex) {
  Mutex &own = *static_cast<Mutex *>(mutex);
  if (own.depth) return own.depth--, 0;
  if (own.is_recursive()) ::__hdpp::atomics::store_n(&own.owner, 0, 0);
  return ::__hdpp::atomics::store_n(&own.is_locked, 0, 5), 0;
}
HDPP_HD inline int pthread_mutex_destroy(void *) { return 0; }

HDPP_HD inline int pthread_once(int *flag, void (*function)()) {
  unsigned &state = *reinterpret_cast<unsigned *>(flag);
  if (::__hdpp::once::begin(state)) function(), ::__hdpp::once::end(state);
  return 0;
}

} }
