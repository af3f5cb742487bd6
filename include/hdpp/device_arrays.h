// A placement form of `new[]` that allocates as the plain one does for an array of `T`.
namespace std { enum class align_val_t : decltype(sizeof 0); }
HDPP_HD void *operator new[](decltype(sizeof 0), std::align_val_t);

namespace __hdpp { namespace arrays {
template <class T> struct Of {};
struct Third {};
struct Second : Third {};
struct First : Second {};
template <class T, class... Size> HDPP_HD auto allocate(First, Size... size) -> decltype(T::operator new[](size...)) {
  return T::operator new[](size...);
}
template <class T, class Size, class Alignment>
HDPP_HD auto allocate(Second, Size size, Alignment) -> decltype(T::operator new[](size)) {
  return T::operator new[](size);
}
template <class T, class... Size> HDPP_HD void *allocate(Third, Size... size) { return ::operator new[](size...); }
} }

template <class T> HDPP_HD void *operator new[](decltype(sizeof 0) n, __hdpp::arrays::Of<T>) {
  return __hdpp::arrays::allocate<T>(__hdpp::arrays::First(), n);
}
template <class T> HDPP_HD void *operator new[](decltype(sizeof 0) n, std::align_val_t alignment, __hdpp::arrays::Of<T>) {
  return __hdpp::arrays::allocate<T>(__hdpp::arrays::First(), n, alignment);
}
// The device has no exceptions, so these never run. Without them nvcc would warn.
template <class T> HDPP_HD void operator delete[](void *, __hdpp::arrays::Of<T>) {}
template <class T> HDPP_HD void operator delete[](void *, std::align_val_t, __hdpp::arrays::Of<T>) {}
