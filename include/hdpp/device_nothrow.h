// The nothrow forms of `new` and `delete`. HDPP_TRY_NEW is the plain form or, if that stops the kernel, `malloc`.
namespace __hdpp { namespace nothrow {

// Stands for the object `std::nothrow`.
template <class T> HDPP_HD const T &tag() {
  static char storage;
  return *reinterpret_cast<const T *>(&storage);
}
// Keeps the optimiser from assuming that a plain `new` succeeds.
HDPP_HD inline void *maybe_null(void *block) {
  asm volatile("" : "+l"(block));
  return block;
}

} }

// They are inline so that each unit can have them, which nvcc warns of.
#pragma nv_diagnostic push
#pragma nv_diag_suppress 2620
namespace std {
struct nothrow_t;
enum class align_val_t : decltype(sizeof 0);
}
HDPP_HD void *operator new(decltype(sizeof 0), std::align_val_t);
HDPP_HD void *operator new[](decltype(sizeof 0), std::align_val_t);
HDPP_HD void operator delete(void *, std::align_val_t) noexcept;
HDPP_HD void operator delete[](void *, std::align_val_t) noexcept;

HDPP_HD inline void *operator new(decltype(sizeof 0) n, const std::nothrow_t &) noexcept {
  return __hdpp::nothrow::maybe_null(HDPP_TRY_NEW(n));
}
HDPP_HD inline void operator delete(void *block, const std::nothrow_t &) noexcept { operator delete(block); }
HDPP_HD inline void *operator new[](decltype(sizeof 0) n, const std::nothrow_t &) noexcept {
  return __hdpp::nothrow::maybe_null(HDPP_TRY_NEW(n));
}
HDPP_HD inline void operator delete[](void *block, const std::nothrow_t &) noexcept { operator delete[](block); }
HDPP_HD inline void *operator new(decltype(sizeof 0) n, std::align_val_t alignment, const std::nothrow_t &) noexcept {
  return __hdpp::nothrow::maybe_null(operator new(n, alignment));
}
HDPP_HD inline void operator delete(void *block, std::align_val_t alignment, const std::nothrow_t &) noexcept {
  operator delete(block, alignment);
}
HDPP_HD inline void *operator new[](decltype(sizeof 0) n, std::align_val_t alignment, const std::nothrow_t &) noexcept {
  return __hdpp::nothrow::maybe_null(operator new[](n, alignment));
}
HDPP_HD inline void operator delete[](void *block, std::align_val_t alignment, const std::nothrow_t &) noexcept {
  operator delete[](block, alignment);
}
#pragma nv_diagnostic pop
