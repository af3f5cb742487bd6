// What lowered code calls on the device; `device_JOB.h` adds the namespace `__hdpp::JOB`.
// These headers stand before everything else in a unit, so they include nothing: one brings in another by naming
// it in full. hdpp replaces the three names in capitals and drops whole-line comments; nothing else is preprocessed.
namespace __hdpp {

typedef decltype(sizeof 0) size;

// Stopping a kernel.
HDPP_HD __attribute__((noreturn)) inline void trap() { asm volatile("trap;"); __builtin_unreachable(); }
HDPP_HD __attribute__((noreturn)) inline void abort() { trap(); }
template <unsigned Site> HDPP_HD __attribute__((noreturn, always_inline)) inline void fault() {
  asm volatile("HDPP_MARKER" ::"n"(Site));
  trap();
}
template <class T> HDPP_HD T unreachable() { trap(); }
template <unsigned Site, class T, class Operand> HDPP_HD T failed_cast(Operand &&) { fault<Site>(); }

// Marks a call, so that the PTX shows whether the optimiser keeps the path to it.
template <unsigned Site> HDPP_HD __attribute__((always_inline)) inline int mark_now() {
  asm volatile("// hdpp_site %0" ::"n"(Site));
  return 0;
}
template <unsigned Site> HDPP_HD __attribute__((always_inline)) constexpr int mark() {
  return __builtin_is_constant_evaluated() ? 0 : mark_now<Site>();
}

// A device copy of a constant that cannot be `__device__`.
template <class T> struct Copy { T value; HDPP_HD constexpr Copy(const T &from) : value(from) {} };
template <class T> struct Plain { typedef T type; };
template <class T> struct Plain<const T> { typedef T type; };
template <class T> struct Plain<T &> : Plain<T> {};
template <class T> HDPP_HD HDPP_CONSTEXPR14 void assign(T &to, const T &from) { to = from; }
template <class T, size N> HDPP_HD HDPP_CONSTEXPR14 void assign(T (&to)[N], const T (&from)[N]) {
  for (size i = 0; i < N; ++i) assign(to[i], from[i]);
}
template <class T, size N> struct Copy<T[N]> {
  T value[N];
  HDPP_HD HDPP_CONSTEXPR14 Copy(const T (&from)[N]) : value() { assign(value, from); }
};
template <class T, T &Constant> HDPP_HD T &static_copy() {
  static constexpr Copy<typename Plain<T>::type> copy(Constant);
  return copy.value;
}
template <class T, T &Constant> HDPP_HD HDPP_CONSTEXPR14 Copy<typename Plain<T>::type> temporary_copy() {
  constexpr Copy<typename Plain<T>::type> copy(Constant);
  return copy;
}
// Naming the constant itself, even for the compiler's evaluation alone, would be a use of a host variable.
template <class T, T &Constant>
HDPP_HD constexpr T &copy(const Copy<typename Plain<T>::type> &temporary = temporary_copy<T, Constant>()) {
  return __builtin_is_constant_evaluated() ? temporary.value : static_copy<T, Constant>();
}

// A tag has no value to copy, however it is constructed.
template <class T> HDPP_HD T &empty_object() {
  static_assert(__is_empty(T), "this constant is filled at run time, so the device has no copy of it");
  alignas(T) static char storage[sizeof(T)];
  return *reinterpret_cast<T *>(storage);
}

// A use of an array element's destructor that is never carried out.
template <class T> HDPP_HD HDPP_CONSTEXPR14 void use_destructor(T &object) { if (false) object.~T(); }
template <class T, size N> HDPP_HD HDPP_CONSTEXPR14 void use_destructor(T (&array)[N]) { use_destructor(array[0]); }
// The same for a class that names `Used<&destroy<Class>>`, if it can be destroyed.
template <class T> HDPP_HD auto destroy(T *object, int) -> decltype(object->~T()) { object->~T(); }
template <class T> HDPP_HD void destroy(T *, long) {}
template <class T> HDPP_HD void destroy(void *object) { ::__hdpp::destroy(static_cast<T *>(object), 0); }
template <void (*)(void *)> struct Used {};

// GNU's case ranges, `cleanup` and unaligned typedefs.
template <class T, class First, class Last>
HDPP_HD constexpr auto first_of_range(T value, First first, Last last) -> decltype(true ? T() : First()) {
  return first <= last && size(value) - size(first) <= size(last) - size(first) ? first : value;
}
template <class F> struct AtExit { F run; HDPP_HD ~AtExit() { run(); } };
template <class F> HDPP_HD AtExit<F> at_exit(F run) { return {run}; }
template <class T> struct __attribute__((packed)) Packed { T value; };
template <class T> HDPP_HD Packed<T> *packed(T *object) { return (Packed<T> *)object; }

// Hints.
HDPP_HD constexpr long expect_with_probability(long value, long, double) { return value; }
HDPP_HD inline void prefetch(const volatile void *, int = 0, int = 0) {}
HDPP_HD inline void ia32_pause() {}
HDPP_HD constexpr size unknown_object_size(int kind) { return kind & 2 ? 0 : ~size(0); }

}
