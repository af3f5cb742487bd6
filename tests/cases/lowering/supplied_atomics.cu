// about: gcc's atomic builtins agree with the host's for each size, on the heap and on the stack
// expect: same
#include <ext/atomicity.h>
#pragma clang force_cuda_host_device begin
struct Hash {
  unsigned long long value = 0;
  void add(unsigned long long x) { value = value * 1000003 + x; }
};
template <class T> struct alignas(8) Cells { T at[4]; };
template <class T> void exercise(Hash &h, Cells<T> &cells, unsigned seed) {
  const T x = T(seed * 0x9e3779b97f4a7c15ull);
  for (T &cell : cells.at) cell = T(-2);
  T *p = cells.at + seed % 4, old = x, other = 3;
  h.add(__atomic_fetch_add(p, x, __ATOMIC_RELAXED)), h.add(__atomic_sub_fetch(p, 5, __ATOMIC_ACQ_REL));
  h.add(__atomic_fetch_or(p, 0x50, 5)), h.add(__atomic_and_fetch(p, -3, 5)), h.add(__atomic_fetch_xor(p, x, 5));
  h.add(__atomic_nand_fetch(p, x, 5)), h.add(__atomic_add_fetch(p, -1, 5)), h.add(__atomic_exchange_n(p, 9, 5));
  for (int i = 0; i < 2; ++i) h.add(__atomic_compare_exchange_n(p, &old, -7, false, 5, 0)), h.add(old);
  __atomic_exchange(p, &other, &old, 5), h.add(old), h.add(__atomic_compare_exchange(p, &other, &old, false, 5, 5));
  __atomic_load(p, &other, __ATOMIC_ACQUIRE), h.add(other), __atomic_store_n(p, x, __ATOMIC_RELEASE);
  __atomic_thread_fence(5), __atomic_signal_fence(5), __sync_synchronize();
  h.add(__sync_fetch_and_sub(p, 2)), h.add(__sync_xor_and_fetch(p, 6)), h.add(__sync_val_compare_and_swap(p, 0, 1));
  h.add(__sync_bool_compare_and_swap(p, *p, -1)), h.add(__sync_lock_test_and_set(p, 1)), __sync_lock_release(p);
  for (const volatile T &cell : cells.at) h.add(__atomic_load_n(&cell, 5));
}
template <class T> void both(Hash &h, unsigned seed) {
  Cells<T> local, *shared = new Cells<T>;
  exercise(h, local, seed), exercise(h, *shared, seed), exercise(h, *shared, seed + 1);
  delete shared;
}
inline unsigned long long compute(unsigned seed) {
  Hash h;
  both<signed char>(h, seed), both<unsigned short>(h, seed), both<int>(h, seed), both<unsigned long>(h, seed);
  int row[4], *pointer = row;
  h.add(__atomic_add_fetch(&pointer, 2 * sizeof(int), 5) - row);
  __atomic_store_n(&pointer, nullptr, 5), h.add(!pointer);
  bool flag = false;
  h.add(__atomic_test_and_set(&flag, 5)), h.add(__atomic_test_and_set(&flag, 5)), __atomic_clear(&flag, 5), h.add(flag);
  float real = 1, next = seed;
  __atomic_store(&real, &next, 0), h.add(real);
  // As std::shared_ptr counts.
  int count = 1;
  h.add(::__libc_single_threaded ? count++ : __atomic_fetch_add(&count, 1, __ATOMIC_ACQ_REL)), h.add(count);
  return h.value;
}
#pragma clang force_cuda_host_device end
#include "probe.h"
