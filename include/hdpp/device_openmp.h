// OpenMP's `critical` and `atomic` among the threads of one device.
namespace __hdpp { namespace openmp {

template <unsigned long long Name> struct Critical {
  static HDPP_HD unsigned &lock() {
    static unsigned is_taken;
    return is_taken;
  }
  HDPP_HD Critical() {
    while (::__hdpp::atomics::load_n(&lock(), 0) || !::__hdpp::atomics::bool_compare_and_swap(&lock(), 0, 1)) ::__hdpp::once::pause();
  }
  HDPP_HD ~Critical() { ::__hdpp::atomics::store_n(&lock(), 0, 5); }
};

template <class T> struct Values { T before, after; };

template <class T> HDPP_HD Values<T> read(int order, const volatile T &place) {
  const T value = ::__hdpp::atomics::load_n(&place, order);
  return {value, value};
}

template <class T, class E, class Change> HDPP_HD Values<T> update(int order, volatile T &place, E operand, Change change) {
  for (T before = ::__hdpp::atomics::load_n(&place, 0);;) {
    T after = T(change(before, operand));
    if (::__hdpp::atomics::compare_exchange(&place, &before, &after, false, order, 0)) return {before, after};
  }
}

// The instructions for sums, where they give the same. That for `float` flushes what is subnormal.
template <class T, class Sum> HDPP_HD bool add_at_once(volatile T &, Sum, T &) { return false; }
template <class T> HDPP_HD auto add_at_once(volatile T &place, T operand, T &before) -> decltype(operand % 2, true) {
  return before = ::__hdpp::atomics::fetch_add(&place, operand, 0), true;
}
HDPP_HD inline bool add_at_once(volatile double &place, double operand, double &before) {
  asm volatile("atom.add.f64 %0, [%1], %2;" : "=d"(before) : "l"(&place), "d"(operand) : "memory");
  return true;
}
HDPP_HD inline bool add_at_once(volatile float &place, float operand, float &before) {
  if (__builtin_fabsf(operand) < 1e-30f) return false;
  asm volatile("atom.add.f32 %0, [%1], %2;" : "=f"(before) : "l"(&place), "f"(operand) : "memory");
  return true;
}

// `change` adds or subtracts.
template <class T, class E, class Change> HDPP_HD auto add(int order, volatile T &place, E operand, Change change, int)
    -> decltype(T() * T(), Values<T>()) {
  T before;
  const bool is_done = !order && !::__hdpp::atomics::is_on_stack(&place) && add_at_once(place, change(T(), operand), before);
  return is_done ? Values<T>{before, T(change(before, operand))} : update(order, place, operand, change);
}
template <class T, class E, class Change> HDPP_HD Values<T> add(int order, volatile T &place, E operand, Change change, long) {
  return update(order, place, operand, change);
}

} }
