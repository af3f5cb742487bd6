// `device_inspection.h` under `--managed`: it reads the host's own type information, by the Itanium C++ ABI.

// In the PTX, hdpp puts the host's `typeid(T)` in place of this function's address.
template <class T> HDPP_HD void __hdpp_type() {}

namespace __hdpp { namespace inspection {

using ::__hdpp::search::Information;
using ::__hdpp::search::Search;

struct WithOneBase : Information { const Information *base; };
struct WithBases : Information {
  unsigned flags, count;
  // Over the low byte is the offset of the base, or where the virtual table has that.
  struct { const Information *type; long place; } bases[1];
};
enum : long { IsVirtual = 1, IsPublic = 2 };

template <class T> HDPP_HD const Information *information() {
  const Information *address;
  asm("mov.u64 %0, %1;" : "=l"(address) : "l"(&__hdpp_type<T>));
  return address;
}

// Two libraries may each have the information for one type.
HDPP_HD inline const Information *like(const Information *type, const Information *other) {
  const bool is_same = other && (type == other || (type->name[0] != '*' && !::__hdpp::strings::strcmp(type->name, other->name)));
  return is_same ? other : nullptr;
}

HDPP_HD inline void visit(const Information *type, const char *object, Search &search) {
  search.meet(like(type, search.target_type) ? search.target_type : like(type, search.source_type) ? search.source_type : type, object);
  const Search::Way outer = search.way;
  if (type->table == ::__hdpp::sharing::__hdpp_context.one_base) visit(static_cast<const WithOneBase *>(type)->base, object, search);
  const WithBases *const many = static_cast<const WithBases *>(type);
  for (unsigned at = 0; type->table == ::__hdpp::sharing::__hdpp_context.many_bases && at < many->count; at++) {
    const auto *const base = many->bases + at;
    const long place = base->place >> 8;
    search.enter(outer, base->place & IsPublic);
    visit(base->type, object + (base->place & IsVirtual ? *(const long *)(*(const char *const *)object + place) : place), search);
  }
}

template <class T> HDPP_HD Search search(const T *object, const Information *target, int) {
  const long *const table = *reinterpret_cast<const long *const *>(object);
  if (!table[-1]) HDPP_STOP("there is no type information for a class that only a kernel makes");
  Search search(information<T>(), target, object);
  visit(reinterpret_cast<const Information *>(table[-1]), reinterpret_cast<const char *>(object) + table[-2], search);
  return search;
}

} }
