// Variables with static storage that nvcc cannot give the device as they are. Each is raw memory of the right size.
namespace __hdpp { namespace statics {

typedef decltype(sizeof 0) size;

template <size Bytes, size Alignment> struct Storage {
  alignas(Alignment) char bytes[Bytes];
  // That of `once`, if code fills it.
  unsigned state;
};

// A reference is kept as a pointer.
template <class T> struct Box { T value; };
template <class T> struct Is { typedef T type; };
template <class... T> struct Types;
template <class T, class... Rest> struct Types<T, Rest...> {
  typedef T type;
  typedef Types<Rest...> rest;
};
template <class T> using StorageOf = Storage<sizeof(Box<T>), alignof(Box<T>)>;
template <class T> HDPP_HD T &value_at(void *place) { return static_cast<Box<T> *>(place)->value; }

struct Place { void *address; };

// The first thread to get here fills it, and the others wait.
struct Once {
  void *object;
  unsigned *claimed;
  template <class S> HDPP_HD explicit Once(S &storage) : object(storage.bytes), claimed(::__hdpp::once::begin(storage.state) ? &storage.state : nullptr) {}
  HDPP_HD ~Once() { if (claimed) ::__hdpp::once::end(*claimed); }
  HDPP_HD explicit operator bool() const { return claimed; }
};

template <class T> HDPP_HD void destroy(T &object) { object.~T(); }
template <class T, size N> HDPP_HD void destroy(T (&array)[N]) { for (size at = N; at--;) statics::destroy(array[at]); }
template <class T> HDPP_HD void destroy_at(void *place) { statics::destroy(value_at<T>(place)); }

} }

HDPP_HD inline void *operator new(decltype(sizeof 0), ::__hdpp::statics::Place place) noexcept { return place.address; }
HDPP_HD inline void operator delete(void *, ::__hdpp::statics::Place) noexcept {}
