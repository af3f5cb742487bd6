// In the host pass: where a local static is that the device shares, and whether the host has filled it.
namespace __hdpp { namespace records {

struct Record {
  void *variable;
  // Its first bytes, if they are constant.
  void *initial;
  bool is_filled;
  // Takes over what the device has done before the host gets there.
  void (*adopt)(Record *);
};
template <class Name> inline Record record = {};

template <class Name, auto &Variable, bool IsConstant, bool HasPointers> struct Known {
  static bool note() {
    Record &own = record<Name>;
    own.variable = const_cast<char *>(&reinterpret_cast<const volatile char &>(Variable));
    own.is_filled |= IsConstant && !HasPointers;
    if (IsConstant && HasPointers) own.initial = __builtin_memcpy(__builtin_malloc(sizeof Variable), own.variable, sizeof Variable);
    return true;
  }
  static inline const bool is_noted = note();

#pragma nv_exec_check_disable
  template <int = 0> static HDPP_HD void passed() {
    Record &own = record<Name>;
    (void)&is_noted;
    if (IsConstant || __atomic_load_n(&own.is_filled, 2)) return;
    if (own.adopt) own.adopt(&own);
    __atomic_store_n(&own.is_filled, true, 3);
  }
};

} }
