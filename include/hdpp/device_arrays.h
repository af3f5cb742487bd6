// A placement form of `new[]` that allocates as the plain one does.
namespace __hdpp { namespace arrays {
struct Plain {};
} }

namespace std { enum class align_val_t : decltype(sizeof 0); }
HDPP_HD void *operator new[](decltype(sizeof 0), std::align_val_t);
HDPP_HD void operator delete[](void *, std::align_val_t) noexcept;

HDPP_HD inline void *operator new[](decltype(sizeof 0) n, __hdpp::arrays::Plain) { return operator new[](n); }
HDPP_HD inline void operator delete[](void *block, __hdpp::arrays::Plain) noexcept { operator delete[](block); }
HDPP_HD inline void *operator new[](decltype(sizeof 0) n, std::align_val_t alignment, __hdpp::arrays::Plain) {
  return operator new[](n, alignment);
}
HDPP_HD inline void operator delete[](void *block, std::align_val_t alignment, __hdpp::arrays::Plain) noexcept {
  operator delete[](block, alignment);
}
