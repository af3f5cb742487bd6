// Something that one thread does while the others wait. The states are those of glibc's `pthread_once_t`.
// A thread waits only for one that has started, so there is always progress.
namespace __hdpp { namespace once {

enum : unsigned { Undone, Running, Done };

// A thread has called `exit`. It may hold what others wait for, so they end too.
HDPP_HD inline volatile bool &is_abandoned() {
  static bool holds;
  return holds;
}

HDPP_HD inline void pause() {
  if (HDPP_MAY_EXIT && is_abandoned()) asm volatile("exit;" ::: "memory");
  asm volatile(HDPP_SLEEP ::: "memory");
}

// Whether this thread is to do it. If not, it has been done.
HDPP_HD inline bool begin(unsigned &state) {
  for (;; pause()) {
    const unsigned seen = ::__hdpp::atomics::load_n(&state, 5);
    if (seen == Done) return false;
    if (seen == Undone && ::__hdpp::atomics::bool_compare_and_swap(&state, Undone, Running)) return true;
  }
}
HDPP_HD inline void end(unsigned &state) { ::__hdpp::atomics::store_n(&state, Done, 5); }

} }
