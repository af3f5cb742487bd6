// The message of a `std::logic_error` or `std::runtime_error`. The device throws nothing, but code makes such objects
// on its way to a `throw`, or to hand them to a callback.
namespace __hdpp { namespace exceptions {

HDPP_HD inline const char *text(const char *own) { return own; }
// A string's first word points to its characters. So does an exception's second, which follows the virtual table.
template <class T> HDPP_HD const char *text(const T &own) { return reinterpret_cast<const char *const *>(&own)[__is_polymorphic(T)]; }

HDPP_HD inline void release(const char *message) { ::__hdpp::c::free(const_cast<char *>(message)); }

HDPP_HD __attribute__((noinline)) inline void keep(const char *&message, const char *from) {
  const auto size = ::__hdpp::bytes::strlen(from) + 1;
  void *const copy = __builtin_malloc(size);
  if (!copy) HDPP_STOP("std::bad_alloc is thrown: the device's heap is full; raise it with `--device-heap`");
  __builtin_memcpy(copy, from, size);
  release(message);
  message = static_cast<const char *>(copy);
}

} }
