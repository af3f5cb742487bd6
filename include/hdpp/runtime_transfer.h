// Transfers. The host's twin of a device variable is the buffer: a use fetches its part, and stores what it changes.
// Host-device functions use this too, in the host pass alone.
namespace __hdpp { namespace transfer {

using ::__hdpp::checks::size;

// A part of a variable, from its fetch to the end of the full-expression. Those of one thread form a list.
struct Part {
  const char *place;
  char *variable, *start, *before;
  size bytes;
  Part *next;

  static Part *&first() {
    static thread_local Part *latest;
    return latest;
  }

  static void store_all() {
    for (Part *own = first(); own; own = own->next) own->store();
  }

  static Part *fetch(const char *place, char *variable, char *start, size bytes) {
    store_all();
    const char *const failure = "this copy from the device has failed: %s";
    checks::check(place, failure, cudaMemcpyFromSymbolAsyncHDPP_STREAM(start, (const void *)variable, bytes, size(start - variable), cudaMemcpyDeviceToHost, 0));
    checks::check(place, failure, cudaStreamSynchronizeHDPP_STREAM(0));
    Part *const own = reinterpret_cast<Part *>(checks::allocate(place, sizeof(Part) + bytes));
    *own = {place, variable, start, static_cast<char *>(__builtin_memcpy(own + 1, start, bytes)), bytes, first()};
    return first() = own;
  }

  void store() {
    size from = 0, to = bytes;
    while (from < to && before[from] == start[from]) from++;
    while (from < to && before[to - 1] == start[to - 1]) to--;
    if (from == to) return;
    const char *const failure = "this copy to the device has failed: %s";
    checks::check(place, failure, cudaMemcpyToSymbolAsyncHDPP_STREAM((const void *)variable, start + from, to - from, size(start - variable) + from, cudaMemcpyHostToDevice, 0));
    checks::check(place, failure, cudaStreamSynchronizeHDPP_STREAM(0));
    __builtin_memcpy(before, start, bytes);
  }

  void close() {
    store();
    Part **link = &first();
    while (*link != this) link = &(*link)->next;
    *link = next;
    __builtin_free(this);
  }
};

template <int = 0> struct Lifetime {
  Part *part = nullptr;
#pragma nv_exec_check_disable
  HDPP_HD ~Lifetime() { if (part) part->close(); }
};
typedef Lifetime<> Copy;

#pragma nv_exec_check_disable
template <class Variable, class T> HDPP_HD T &fetch(Copy &&copy, const char *place, Variable &variable, T &part) {
  copy.part = Part::fetch(place, checks::bytes_of(variable), checks::bytes_of(part), sizeof(T));
  return part;
}

#pragma nv_exec_check_disable
template <class T> HDPP_HD T store(T &&result) { return Part::store_all(), static_cast<T &&>(result); }

// For a range-based `for`, which fetches each element when it gets there.
template <class Variable, class T> struct Elements {
  const char *place;
  Variable &variable;
  T *next, *last;
  HDPP_HD Elements begin() const { return *this; }
  HDPP_HD Elements end() const { return *this; }
  HDPP_HD bool operator!=(const Elements &) const { return next != last; }
  HDPP_HD void operator++() { next++; }
  HDPP_HD T &operator*() const { return fetch(Copy(), place, variable, *next); }
};
template <class Variable, class T, size N> HDPP_HD Elements<Variable, T> elements(const char *place, Variable &variable, T (&array)[N]) {
  return {place, variable, array, array + N};
}

} }
