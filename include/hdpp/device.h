// What lowered code calls on the device; `device_JOB.h` adds the namespace `__hdpp::JOB`.
// These headers stand before everything else in a unit, so they include nothing: one brings in another by naming
// it in full. hdpp replaces the names in capitals and drops whole-line comments; nothing else is preprocessed.
namespace __hdpp {

typedef decltype(sizeof 0) size;

HDPP_HD inline unsigned thread_in_block() {
  unsigned x, y, z, width, height;
  asm("mov.u32 %0, %%tid.x; mov.u32 %1, %%tid.y; mov.u32 %2, %%tid.z; mov.u32 %3, %%ntid.x; mov.u32 %4, %%ntid.y;"
      : "=r"(x), "=r"(y), "=r"(z), "=r"(width), "=r"(height));
  return (z * height + y) * width + x;
}

// Stopping a kernel.
HDPP_HD __attribute__((noreturn)) inline void trap() { asm volatile("trap;"); __builtin_unreachable(); }
template <class T> HDPP_HD T never() { trap(); }
// In the host pass, it stands for an intrinsic of the device.
template <class T, class... Arguments> HDPP_HD T intrinsic(const Arguments &...) { __builtin_abort(); }

// Fault markers: an instruction that `ptxas` rejects, and a comment that shows whether the optimiser keeps the path to it.
template <unsigned Site> HDPP_HD __attribute__((noreturn, always_inline)) inline void reject() {
  asm volatile("HDPP_REJECTED_%0;" ::"n"(Site));
  trap();
}
// For sm_100 and later, nvcc deletes an `asm` that leads to a dropped call. It keeps one before a call that may not return.
HDPP_HD void may_not_return();
template <unsigned Site> HDPP_HD __attribute__((always_inline)) inline void observe_now() {
  asm volatile("// hdpp_site %0" ::"n"(Site));
  may_not_return();
}
template <unsigned Site> HDPP_HD __attribute__((always_inline)) HDPP_CONSTEXPR14 void observe() {
  if (!__builtin_is_constant_evaluated()) observe_now<Site>();
}

// What stands for a refused operand. The optimiser knows nothing of it, so the code after it stays.
template <class T> struct Bare { typedef T type; };
template <class T> struct Bare<T &> { typedef T type; };
template <class T> struct Bare<T &&> { typedef T type; };
template <class T> HDPP_HD T anything() {
  typename Bare<T>::type *somewhere;
  asm volatile("mov.u64 %0, 0;" : "=l"(somewhere));
  return static_cast<T>(*somewhere);
}
template <> HDPP_HD inline void anything<void>() {}

// A `dynamic_cast` needs no type information if it converts to a base.
template <class T> struct Base { typedef T type; };
template <> struct Base<void *> {};
template <> struct Base<const void *> {};
template <class T> HDPP_HD void take(typename Base<T>::type);
template <void Refuse(), class T, class Operand>
HDPP_HD auto cast_of(Operand &&operand, int) -> decltype(take<T>(static_cast<Operand &&>(operand)), never<T>()) {
  return static_cast<Operand &&>(operand);
}
template <void Refuse(), class T, class Operand> HDPP_HD T cast_of(Operand &&, long) { return Refuse(), anything<T>(); }
template <void Refuse(), class T, class Operand> HDPP_HD T cast(Operand &&operand) {
  return cast_of<Refuse, T>(static_cast<Operand &&>(operand), 0);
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

template <class T, typename Plain<T>::type Value> HDPP_HD const typename Plain<T>::type &static_integer() {
  static const typename Plain<T>::type copy = Value;
  return copy;
}
template <class T, typename Plain<T>::type Value>
HDPP_HD constexpr const typename Plain<T>::type &integer(const typename Plain<T>::type &temporary = Value) {
  return __builtin_is_constant_evaluated() ? temporary : static_integer<T, Value>();
}
// The class whose static member `object.name` or `object->name` means.
template <class T> struct Object : Plain<T> {};
template <class T> struct Object<T &> : Object<T> {};
template <class T> struct Object<T &&> : Object<T> {};
template <class T> struct Object<T *> : Plain<T> {};
template <class T> struct Object<T *const> : Plain<T> {};
template <class T, size N> struct Object<T[N]> : Plain<T> {};

// An object with no state has no value to copy, however it is constructed.
template <class T, T &Variable> HDPP_HD T &empty_object() {
  alignas(T) static char storage[sizeof(T)];
  return *reinterpret_cast<typename Bare<T>::type *>(storage);
}

// A copy that holds addresses of other copies. Each use stores the same bytes before it reads, so threads need no lock.
template <class T> struct Filled {
  alignas(8) alignas(T) unsigned char bytes[sizeof(T)];
  HDPP_HD const T &with(const T &value) {
    __builtin_memcpy(bytes, __builtin_addressof(value), sizeof(T));
    return *reinterpret_cast<const T *>(bytes);
  }
};

// A use of an array element's destructor that is never carried out.
template <class T> HDPP_HD HDPP_CONSTEXPR14 void use_destructor(T &object) { if (false) object.~T(); }
template <class T, size N> HDPP_HD HDPP_CONSTEXPR14 void use_destructor(T (&array)[N]) { use_destructor(array[0]); }
// The same for a class that names `Used<&destroy<Class>>`, if it can be destroyed.
template <class T> HDPP_HD auto destroy(T *object, int) -> decltype(object->~T()) { object->~T(); }
template <class T> HDPP_HD void destroy(T *, long) {}
template <class T> HDPP_HD void destroy(void *object) { ::__hdpp::destroy(static_cast<T *>(object), 0); }
template <void (*)(void *)> struct Used {};

// GNU's case ranges, `cleanup`, tied operands of `asm` and unaligned typedefs.
__extension__ typedef __int128 Wide;
template <class First, class Last> HDPP_HD constexpr Wide first_of_range(Wide value, First first, Last last) {
  return Wide(first) <= value && value <= Wide(last) ? Wide(first) : value;
}
template <class First, class Last> HDPP_HD constexpr Wide range_label(First first, Last last, int position) {
  return Wide(first) <= Wide(last) ? Wide(first) : (Wide(1) << 100) + position;
}
template <class F> struct AtExit { F run; HDPP_HD ~AtExit() { run(); } };
template <class F> HDPP_HD AtExit<F> at_exit(F run) { return {run}; }
template <class T> struct Tie { T &output; T input; HDPP_HD ~Tie() { output = input; } };
template <class T, class Input> HDPP_HD Tie<T> tie(T &output, Input input) { return {output, (T)input}; }
template <class T> struct __attribute__((packed)) Packed { T value; };
template <class T> HDPP_HD Packed<T> *packed(T *object) { return (Packed<T> *)object; }

// nvcc runs a loop only once if a way out of it compares the counter with its first value, as a checked iterator does.
HDPP_HD inline bool hide(unsigned holds) { asm("" : "+r"(holds)); return holds; }
HDPP_HD constexpr bool opaque(bool holds) { return __builtin_is_constant_evaluated() ? holds : hide(holds); }
template <class T> HDPP_HD constexpr T &&opaque(T &&result) { return static_cast<T &&>(result); }

// Hints.
HDPP_HD constexpr int is_constant() { return __builtin_is_constant_evaluated(); }
HDPP_HD constexpr long expect_with_probability(long value, long, double) { return value; }
HDPP_HD inline void prefetch(const volatile void *, int = 0, int = 0) {}
HDPP_HD inline void ia32_pause() {}
HDPP_HD constexpr size unknown_object_size(int kind) { return kind & 2 ? 0 : ~size(0); }

}
