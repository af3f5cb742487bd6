// What the device's heap lacks of the C library.
namespace __hdpp { namespace heap { inline namespace HDPP_VARIANT {

typedef decltype(sizeof 0) size;

HDPP_HD inline void *calloc(size count, size each) {
  void *block = each && count > ~size(0) / each ? nullptr : HDPP_MALLOC(count * each);
  return block ? __builtin_memset(block, 0, count * each) : nullptr;
}
HDPP_HD inline char *strndup(const char *text, size limit) {
  const size n = ::__hdpp::strings::strnlen(text, limit);
  char *copy = static_cast<char *>(HDPP_MALLOC(n + 1));
  if (copy) *::__hdpp::strings::stpncpy(copy, text, n) = 0;
  return copy;
}
HDPP_HD inline char *strdup(const char *text) { return heap::strndup(text, ~size(0)); }

} } }
