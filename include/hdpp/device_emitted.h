// In the host pass: has the compiler emit a launched lambda, with its local statics, and with the virtual tables and the
// functions whose addresses a kernel may hand back under `--managed`.
namespace __hdpp { namespace emitted {

template <class T> struct Call { __attribute__((used)) static inline const auto address = &T::operator(); };

template <class T, class = decltype(&T::operator())> HDPP_HD constexpr T &&call(T &&lambda, int) {
  return (void)&Call<T>::address, static_cast<T &&>(lambda);
}
template <class T> HDPP_HD constexpr T &&call(T &&lambda, long) { return static_cast<T &&>(lambda); }

} }
