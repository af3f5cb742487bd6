// gcc's `__atomic` and `__sync` builtins for 1, 2, 4 and 8 bytes, atomic among the threads of one device,
// and under `--managed` against the host.
// Every order but relaxed (0) is taken as sequentially consistent (5), by a fence on each side.
// Atomic instructions cannot address a thread's stack; no other thread can either, so plain accesses do there.
namespace __hdpp { namespace atomics {

typedef unsigned long long u64;
template <int Bytes> struct Word;
template <> struct Word<1> { typedef unsigned char type; };
template <> struct Word<2> { typedef unsigned short type; };
template <> struct Word<4> { typedef unsigned type; };
template <> struct Word<8> { typedef u64 type; };
template <class T> using Bits = typename Word<sizeof(T)>::type;

template <class T> HDPP_HD volatile Bits<T> *word_at(const volatile T *at) { return (volatile Bits<T> *)at; }
template <class T> HDPP_HD Bits<T> read(const volatile T *from) {
  Bits<T> bits;
  __builtin_memcpy(&bits, (const void *)from, sizeof bits);
  return bits;
}
template <class T> HDPP_HD void write(volatile T *to, Bits<T> bits) { __builtin_memcpy((void *)to, &bits, sizeof bits); }
template <class T> HDPP_HD T value(Bits<T> bits) {
  T result;
  write(&result, bits);
  return result;
}

HDPP_HD inline void thread_fence(int order = 5) { if (order) asm volatile("membar.HDPP_FENCE_SCOPE;" ::: "memory"); }
HDPP_HD inline void signal_fence(int) { asm volatile("" ::: "memory"); }
struct Fenced {
  int order;
  HDPP_HD explicit Fenced(int given) : order(given) { thread_fence(order); }
  HDPP_HD ~Fenced() { thread_fence(order); }
};
HDPP_HD inline bool is_on_stack(const volatile void *at) {
  unsigned is;
  asm("{ .reg .pred p; isspacep.local p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(is) : "l"(at));
  return is;
}

// The instructions; each gives the old value. A small object is swapped within the word around it.
HDPP_HD inline unsigned swap_if(volatile unsigned *at, unsigned old, unsigned to) {
  asm volatile("atomHDPP_ATOMIC_SCOPE.cas.b32 %0, [%1], %0, %2;" : "+r"(old) : "l"(at), "r"(to) : "memory");
  return old;
}
HDPP_HD inline u64 swap_if(volatile u64 *at, u64 old, u64 to) {
  asm volatile("atomHDPP_ATOMIC_SCOPE.cas.b64 %0, [%1], %0, %2;" : "+l"(old) : "l"(at), "l"(to) : "memory");
  return old;
}
template <class W> HDPP_HD W swap_if(volatile W *at, W old, W to) {
  volatile unsigned *word = (volatile unsigned *)(u64(at) & ~3ull);
  const unsigned shift = u64(at) % 4 * 8;
  for (;;) {
    const unsigned seen = *word;
    if (W(seen >> shift) != old) return W(seen >> shift);
    if (swap_if(word, seen, seen ^ unsigned(old ^ to) << shift) == seen) return old;
  }
}
HDPP_HD inline unsigned add(volatile unsigned *at, unsigned x) {
  asm volatile("atomHDPP_ATOMIC_SCOPE.add.u32 %0, [%1], %0;" : "+r"(x) : "l"(at) : "memory");
  return x;
}
HDPP_HD inline u64 add(volatile u64 *at, u64 x) {
  asm volatile("atomHDPP_ATOMIC_SCOPE.add.u64 %0, [%1], %0;" : "+l"(x) : "l"(at) : "memory");
  return x;
}
template <class W> HDPP_HD W add(volatile W *, W) { __builtin_unreachable(); }

// Read, modify, write.
enum Operation { Add, Sub, And, Or, Xor, Nand, Set };
HDPP_HD constexpr u64 apply(Operation op, u64 a, u64 b) {
  return op == Add ? a + b : op == Sub ? a - b : op == And ? a & b : op == Or ? a | b : op == Xor ? a ^ b : op == Nand ? ~(a & b) : b;
}
template <Operation Op, class T> HDPP_HD Bits<T> update(volatile T *at, Bits<T> x, int order) {
  typedef Bits<T> W;
  const Fenced fenced(order);
  if (is_on_stack(at)) {
    const W old = read(at);
    return write(at, W(apply(Op, old, x))), old;
  }
  if (sizeof(W) >= 4 && (Op == Add || Op == Sub)) return add(word_at(at), W(apply(Op, 0, x)));
  for (W old = *word_at(at);;) {
    const W seen = swap_if(word_at(at), old, W(apply(Op, old, x)));
    if (seen == old) return old;
    old = seen;
  }
}
template <Operation Op, class T, class V> HDPP_HD T before(volatile T *at, V x, int order) {
  return value<T>(update<Op>(at, Bits<T>(x), order));
}
template <Operation Op, class T, class V> HDPP_HD T after(volatile T *at, V x, int order) {
  return value<T>(Bits<T>(apply(Op, update<Op>(at, Bits<T>(x), order), Bits<T>(x))));
}
template <class T, class V> HDPP_HD T fetch_add(volatile T *at, V x, int order = 5) { return before<Add>(at, x, order); }
template <class T, class V> HDPP_HD T add_fetch(volatile T *at, V x, int order = 5) { return after<Add>(at, x, order); }
template <class T, class V> HDPP_HD T fetch_sub(volatile T *at, V x, int order = 5) { return before<Sub>(at, x, order); }
template <class T, class V> HDPP_HD T sub_fetch(volatile T *at, V x, int order = 5) { return after<Sub>(at, x, order); }
template <class T, class V> HDPP_HD T fetch_and(volatile T *at, V x, int order = 5) { return before<And>(at, x, order); }
template <class T, class V> HDPP_HD T and_fetch(volatile T *at, V x, int order = 5) { return after<And>(at, x, order); }
template <class T, class V> HDPP_HD T fetch_or(volatile T *at, V x, int order = 5) { return before<Or>(at, x, order); }
template <class T, class V> HDPP_HD T or_fetch(volatile T *at, V x, int order = 5) { return after<Or>(at, x, order); }
template <class T, class V> HDPP_HD T fetch_xor(volatile T *at, V x, int order = 5) { return before<Xor>(at, x, order); }
template <class T, class V> HDPP_HD T xor_fetch(volatile T *at, V x, int order = 5) { return after<Xor>(at, x, order); }
template <class T, class V> HDPP_HD T fetch_nand(volatile T *at, V x, int order = 5) { return before<Nand>(at, x, order); }
template <class T, class V> HDPP_HD T nand_fetch(volatile T *at, V x, int order = 5) { return after<Nand>(at, x, order); }

// Objects of any type, passed by address. The compiler's fences keep these apart from accesses by the object's own type.
template <class T, class R> HDPP_HD void load(const volatile T *at, R *result, int order) {
  const Fenced fenced(order);
  signal_fence(0), write(result, *word_at(at)), signal_fence(0);
}
template <class T, class V> HDPP_HD void store(volatile T *at, V *x, int order) {
  const Fenced fenced(order);
  signal_fence(0), *word_at(at) = read(x), signal_fence(0);
}
template <class T, class V, class R> HDPP_HD void exchange(volatile T *at, V *x, R *old, int order) {
  write(old, update<Set>(at, read(x), order));
}
template <class T, class E, class V> HDPP_HD bool compare_exchange(volatile T *at, E *expected, V *x, bool, int order, int failure) {
  const Fenced fenced(order | failure);
  const Bits<T> old = read(expected), seen = is_on_stack(at) ? read(at) : swap_if(word_at(at), old, read(x));
  if (seen != old) write(expected, seen);
  else if (is_on_stack(at)) write(at, read(x));
  return seen == old;
}

// Integers and pointers, passed by value.
template <class T> HDPP_HD T load_n(const volatile T *at, int order) {
  T result;
  return load(at, &result, order), result;
}
template <class T, class V> HDPP_HD void store_n(volatile T *at, V x, int order) {
  const T to = T(x);
  store(at, &to, order);
}
template <class T, class V> HDPP_HD T exchange_n(volatile T *at, V x, int order) {
  T to = T(x);
  return exchange(at, &to, &to, order), to;
}
template <class T, class E, class V> HDPP_HD bool compare_exchange_n(volatile T *at, E *expected, V x, bool, int order, int failure) {
  const T to = T(x);
  return compare_exchange(at, expected, &to, false, order, failure);
}
HDPP_HD inline bool test_and_set(volatile void *at, int order) { return exchange_n((volatile char *)at, 1, order); }
HDPP_HD inline void clear(volatile void *at, int order) { store_n((volatile char *)at, 0, order); }

// The `__sync` builtins that are not just another name for one of the above.
template <class T, class E, class V> HDPP_HD T val_compare_and_swap(volatile T *at, E expected, V x) {
  T old = T(expected);
  return compare_exchange_n(at, &old, x, false, 5, 5), old;
}
template <class T, class E, class V> HDPP_HD bool bool_compare_and_swap(volatile T *at, E expected, V x) {
  return val_compare_and_swap(at, expected, x) == T(expected);
}
template <class T, class V> HDPP_HD T lock_test_and_set(volatile T *at, V x) { return exchange_n(at, x, 5); }
template <class T> HDPP_HD void lock_release(volatile T *at) { store_n(at, 0, 5); }
HDPP_HD inline void synchronize() { thread_fence(); }

} }
