// `typeid` and `dynamic_cast`. The device's virtual tables have no type information, so each class that is concerned
// gains `__hdpp_visit`, which shows a search all its subobjects.
namespace __hdpp { namespace types {

template <class T> struct Plain { typedef T type; };
template <class T> struct Plain<const T> : Plain<T> {};
template <class T> struct Plain<volatile T> : Plain<T> {};
template <class T> struct Plain<const volatile T> : Plain<T> {};
template <class T> struct Plain<T &> : Plain<T> {};
template <class T> struct Plain<T &&> : Plain<T> {};

// The layout of `std::type_info`. A name that starts with `*` is compared by its address.
struct Information {
  const void *table;
  const char *name;
};
template <class T> HDPP_HD const Information *information() {
  static char name[] = "*";
  static const Information own = {nullptr, name};
  return &own;
}

// The rules of [expr.dynamic.cast], over all the subobjects of a complete object.
struct Search {
  const Information *source_type, *target_type;
  const void *source;

  const Information *whole_type = nullptr;
  const void *whole = nullptr;
  // The way from the complete object, and that from the target around this subobject.
  struct Way { bool is_public; const void *target; bool is_public_in_target; } way = {true, nullptr, false};

  struct Found {
    const void *object = nullptr;
    bool is_ambiguous = false, is_public = false;
    HDPP_HD void add(const void *found, bool by_public_way) { is_ambiguous |= object && object != found, object = found, is_public |= by_public_way; }
    HDPP_HD bool counts() const { return is_public && !is_ambiguous; }
  } derived, target, own;

  HDPP_HD Search(const Information *source_type, const Information *target_type, const void *source)
      : source_type(source_type), target_type(target_type), source(source) {}

  template <class T> HDPP_HD void meet(const T *object) {
    const Information *const type = information<T>();
    if (!whole) whole = object, whole_type = type;
    if (type == target_type) target.add(object, way.is_public), way.target = object, way.is_public_in_target = true;
    if (type != source_type || object != source) return;
    own.add(object, way.is_public);
    if (way.target) derived.add(way.target, way.is_public_in_target);
  }

  template <class T> HDPP_HD auto base(const T *object, bool is_public, int) -> decltype(object->T::__hdpp_visit(*this), 0) {
    const Way outer = way;
    way.is_public &= is_public, way.is_public_in_target &= is_public;
    object->T::__hdpp_visit(*this);
    return way = outer, 0;
  }
  // Another instantiation of the derived class has bases that are concerned.
  HDPP_HD int base(const void *, bool, long) { return 0; }

  HDPP_HD const void *result() const { return derived.counts() ? derived.object : own.is_public && target.counts() ? target.object : nullptr; }
};

template <class T> HDPP_HD auto search(const T *object, const Information *target, int) -> decltype(object->__hdpp_visit(*(Search *)0), Search(0, 0, 0)) {
  Search search(information<T>(), target, object);
  object->__hdpp_visit(search);
  return search;
}
// Only the host runs this instantiation of the caller.
template <class T> HDPP_HD Search search(const T *, const Information *, long) { HDPP_STOP("the device has no type information for this class"); }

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
