// `typeid` and `dynamic_cast`.
namespace __hdpp { namespace types {

template <class T> struct Plain { typedef T type; };
template <class T> struct Plain<const T> : Plain<T> {};
template <class T> struct Plain<volatile T> : Plain<T> {};
template <class T> struct Plain<const volatile T> : Plain<T> {};
template <class T> struct Plain<T &> : Plain<T> {};
template <class T> struct Plain<T &&> : Plain<T> {};

using ::__hdpp::inspection::information;
using ::__hdpp::inspection::search;

template <class Info, class T> HDPP_HD const Info &of() { return *reinterpret_cast<const Info *>(information<typename Plain<T>::type>()); }
template <class Info, class T, bool = __is_polymorphic(T)> struct Dynamic {
  static HDPP_HD const Info &of(const T *object) {
    if (!object) HDPP_STOP("std::bad_typeid is thrown");
    return *reinterpret_cast<const Info *>(search(object, nullptr, 0).whole_type);
  }
};
template <class Info, class T> struct Dynamic<Info, T, false> { static HDPP_HD const Info &of(const T *) { return types::of<Info, T>(); } };
template <class Info, class T> HDPP_HD const Info &of_object(const T &object) { return Dynamic<Info, T>::of(__builtin_addressof(object)); }

template <class T, class S> HDPP_HD const void *find(const S *object, const T *) {
  return object ? search(object, information<T>(), 0).result() : nullptr;
}
template <class S> HDPP_HD const void *find(const S *object, const void *) { return object ? search(object, nullptr, 0).whole : nullptr; }

// A conversion to a base needs no search.
template <class T, class S> HDPP_HD auto convert(S *object, int) -> decltype(::__hdpp::take<T *>(object), (T *)0) { return object; }
template <class T, class S> HDPP_HD T *convert(S *object, long) { return (T *)find(object, (const T *)nullptr); }

template <class T> struct Cast;
template <class T> struct Cast<T *> { template <class S> static HDPP_HD T *of(S *object) { return convert<T>(object, 0); } };
template <class T> struct Cast<T *const> : Cast<T *> {};
template <class T> struct Cast<T &> {
  template <class S> static HDPP_HD T &of(S &object) {
    T *const found = convert<T>(__builtin_addressof(object), 0);
    if (!found) HDPP_STOP("std::bad_cast is thrown");
    return *found;
  }
};
template <class T> struct Cast<T &&> { template <class S> static HDPP_HD T &&of(S &object) { return static_cast<T &&>(Cast<T &>::of(object)); } };
template <class T, class Operand> HDPP_HD T cast(Operand &&operand) { return Cast<T>::of(operand); }

} }
