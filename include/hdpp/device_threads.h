// What each thread has for itself. A kernel that needs any of it starts by making a frame on its stack.
namespace __hdpp { namespace threads {

typedef decltype(sizeof 0) size;

// A `thread_local` variable. It is made when the thread first needs it.
struct Entry {
  const void *key;
  Entry *next;
  void *object;
  void (*destroy)(void *);
};

struct Frame;
HDPP_HD inline Frame *&frame() {
  static __attribute__((shared)) Frame *of_threads[1024];
  return of_threads[::__hdpp::thread_in_block()];
}

struct Frame {
  int error_number;
  // What `std::call_once` hands to `once_proxy`.
  void *once_callable;
  void (*once_call)();
  Entry *latest;
  // The first variables need no heap.
  size used;
  alignas(16) char room[448];

  HDPP_HD Frame() : error_number(0), latest(nullptr), used(0) { frame() = this; }
  HDPP_HD ~Frame() {
    while (Entry *const entry = latest) {
      if (HDPP_DESTROYS_THREAD_LOCALS && entry->destroy) {
        void (*const destroy)(void *) = entry->destroy;
        entry->destroy = nullptr, destroy(entry->object);
        continue;
      }
      latest = entry->next;
      if (size(entry) - size(room) >= sizeof room) ::__hdpp::c::free(entry);
    }
  }

  HDPP_HD Entry *add(const void *key, size bytes, size alignment) {
    const size whole = (sizeof(Entry) + bytes + (alignment > 16 ? alignment : 0) + 15) / 16 * 16;
    Entry *const entry = static_cast<Entry *>(used + whole <= sizeof room ? room + (used += whole) - whole : __builtin_malloc(whole));
    if (!entry) HDPP_STOP("the device's heap is full; raise it with `--device-heap`");
    char *const first = reinterpret_cast<char *>(entry + 1);
    *entry = {key, latest, __builtin_memset(first + (0 - size(first)) % alignment, 0, bytes), nullptr};
    return latest = entry;
  }
};

HDPP_HD inline int *__errno_location() { return &frame()->error_number; }
HDPP_HD inline void set_errno(int number) { frame()->error_number = number; }
HDPP_HD inline void once_proxy() { frame()->once_call(); }

// Finds the thread's variable for this key. It is true if that is new, and so all zeros.
struct Filling {
  void *object;
  Entry *fresh;

  HDPP_HD __attribute__((noinline)) Filling(const void *key, size bytes, size alignment) {
    Entry *entry = frame()->latest;
    while (entry && entry->key != key) entry = entry->next;
    fresh = entry ? nullptr : frame()->add(key, bytes, alignment);
    object = (entry ? entry : fresh)->object;
  }
  HDPP_HD explicit operator bool() const { return fresh; }
};

} }
