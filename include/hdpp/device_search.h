// The rules of [expr.dynamic.cast], over all the subobjects of a complete object.
namespace __hdpp { namespace search {

// The layout of `std::type_info`. A name that starts with `*` is compared by its address.
struct Information {
  const void *table;
  const char *name;
};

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

  HDPP_HD void meet(const Information *type, const void *object) {
    if (!whole) whole = object, whole_type = type;
    if (type == target_type) target.add(object, way.is_public), way.target = object, way.is_public_in_target = true;
    if (type != source_type || object != source) return;
    own.add(object, way.is_public);
    if (way.target) derived.add(way.target, way.is_public_in_target);
  }

  // Goes to a base of the subobject that `outer` leads to.
  HDPP_HD void enter(Way outer, bool is_public) { way = {outer.is_public && is_public, outer.target, outer.is_public_in_target && is_public}; }

  HDPP_HD const void *result() const { return derived.counts() ? derived.object : own.is_public && target.counts() ? target.object : nullptr; }
};

} }
