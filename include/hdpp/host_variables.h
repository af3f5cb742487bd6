// A variable that the host and the device share, as a stub describes it to `host_mirrors.h` or `host_references.h`.
#pragma GCC system_header
namespace __hdpp { namespace launches {

// The layout of `records::Record`.
struct Local {
  char *variable, *initial;
  bool is_filled;
  void (*adopt)(Local *);
};

struct Variable {
  const char *name;
  char *host;
  const void *symbol;
  size bytes;
  int facts;
  // The starts and ends of the containers in it, which only the host may change. A pair of zeros ends the list.
  const size *containers;
  Local *local;

  // The device fills a local static itself, unless the host has been there first. Another unit's copy of an inline function
  // tells this one nothing, but the variable is all zeros until then.
  bool has_been_filled() const {
    size at = 0;
    while (local && !local->is_filled && at < bytes && host[at] == (local->initial ? local->initial[at] : 0)) at++;
    return at < bytes;
  }

  void check(int error) const {
    if (error) stop("`%s` cannot be shared with the device: %s", name, cudaGetErrorString(cudaError_t(error)));
  }
};

template <class T> char *bytes_of(T &variable) { return const_cast<char *>(&reinterpret_cast<const volatile char &>(variable)); }

// An explicit instantiation may name what is private, and gives its address to the function with this number.
namespace {
template <int Number> struct Key { friend char *address_of(Key); };
#if __cplusplus >= 201703L
template <int Number, auto &Variable> struct Expose {
  friend char *address_of(Key<Number>) { return bytes_of(Variable); }
};
#endif
}

} }
