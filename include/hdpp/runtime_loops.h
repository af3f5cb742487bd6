// What both passes know of a kernel loop. `runtime_launch.h` adds the host's part, and `runtime_kernel.h` the device's.
namespace __hdpp { namespace loops {

using ::__hdpp::checks::size;
using ::__hdpp::checks::bytes_of;
typedef unsigned long long u64;

template <class T> struct Plain { typedef T type; };
template <class T> struct Plain<const T> { typedef T type; };
template <class T> struct Plain<volatile T> { typedef T type; };
template <class T> struct Plain<const volatile T> { typedef T type; };

// The iterations of one loop. The values of a pointer are `base` and a number of bytes. All arithmetic wraps.
struct Range {
  char *base;
  u64 first, step, count;
  // The elements are in a local object, so they have to be staged.
  bool is_local;
};
template <class I> struct Level : Range { I counter; };

template <class... Counters> struct Nest { Range ranges[sizeof...(Counters)]; };
template <class... I> HDPP_HD Nest<I...> nest(const Level<I> &...levels) { return {{levels...}}; }

// One of the `threads` of a level starts `step` after the one before it, and moves on by `jump`. It goes as far as
// `reach` from its start, or one jump less if its number is above `longest`.
struct Walk {
  char *base;
  u64 first, step, jump, reach;
  unsigned threads, longest;
};
HDPP_HD inline Walk walk_of(const Range &range, unsigned threads) {
  const u64 jump = range.step * threads, last = range.count - 1;
  return {range.base, range.first, range.step, jump, last / threads * jump, threads, unsigned(last % threads)};
}

// Host memory that a kernel writes to. The partial results of the reductions follow it.
struct alignas(256) Status { int has_exited, exit_status, written_copy, written_counter; };

template <int Depth> struct Plan {
  Walk walks[Depth];
  Status *status;
  unsigned threads;
};

// A counter's values are computed in a type that wraps, and that is no wider than it has to be.
template <class I, bool = (sizeof(I) > 4)> struct Counting {
  typedef unsigned Position;
  static HDPP_HD I value(const Walk &, Position position) { return I(position); }
};
template <class I> struct Counting<I, true> {
  typedef u64 Position;
  static HDPP_HD I value(const Walk &, Position position) { return I(position); }
};
template <class T> struct Counting<T *, true> {
  typedef u64 Position;
  static HDPP_HD T *value(const Walk &walk, Position position) { return (T *)(walk.base + position); }
};

// The first and the last position of a thread in each level. `number` is that of the thread, less its inner levels.
template <class... Counters> struct Course {
  HDPP_HD Course(const Walk *, unsigned &, bool) {}
  template <class Body, class... Values> HDPP_HD __attribute__((always_inline)) void run(const Walk *, Status *, Values &...values) const {
    Body::run(values...);
  }
};
template <class I, class... Inner> struct Course<I, Inner...> {
  typedef typename Counting<I>::Position Position;
  Course<Inner...> inner;
  Position first, last;

  HDPP_HD __attribute__((always_inline)) Course(const Walk *walk, unsigned &number, bool is_outermost) : inner(walk + 1, number, false) {
    const unsigned own = is_outermost ? number : number % walk->threads;
    if (!is_outermost) number /= walk->threads;
    first = Position(walk->first) + own * Position(walk->step);
    last = first + Position(walk->reach) - (own > walk->longest ? Position(walk->jump) : 0);
  }

  template <class Body, class... Values> HDPP_HD __attribute__((always_inline)) void run(const Walk *walk, Status *status, Values &...values) const {
    for (Position position = first;; position += Position(walk->jump)) {
      I counter = Counting<I>::value(*walk, position);
      inner.template run<Body>(walk + 1, status, values..., counter);
      if (counter != Counting<I>::value(*walk, position)) status->written_counter = 1;
      if (position == last) break;
    }
  }
};

// Runs all iterations in this thread, and says whether the counters are as they were.
#pragma nv_exec_check_disable
template <class Body, class... Counters, class... Objects> HDPP_HD bool run_serially(const Nest<Counters...> &nest, Objects &...objects) {
  Walk walks[sizeof...(Counters)];
  for (size level = 0; level < sizeof...(Counters); level++) walks[level] = walk_of(nest.ranges[level], 1);
  Status status = {};
  unsigned number = 0;
  Course<Counters...>(walks, number, true).template run<Body>(walks, &status, objects...);
  return !status.written_counter;
}

// Under `--managed` nothing is staged. An OpenMP loop runs on the host where another would stop the program.
enum Kind { Unshared, Managed, OpenMp };

enum Relation { Less, LessEqual, Greater, GreaterEqual, NotEqual };

// `distance` is that from the first value up to the bound, and the condition holds at first.
template <class L> HDPP_HD u64 count(L &loop, Relation relation, u64 distance, u64 mask, long long step) {
  const u64 length = step > 0 ? u64(step) : 0 - u64(step), way = (step > 0 ? distance : 0 - distance) & mask;
  if (!step || (relation == NotEqual ? way % length != 0 : (step > 0) != (relation <= LessEqual)))
    loop.stop("the step of this kernel loop does not lead to its bound");
  return relation == LessEqual || relation == GreaterEqual ? way / length + 1 : (way - 1) / length + 1;
}

template <class T> HDPP_HD bool holds(T value, Relation relation, T bound) {
  return relation == Less ? value < bound : relation == LessEqual ? value <= bound
       : relation == Greater ? value > bound : relation == GreaterEqual ? value >= bound : value != bound;
}

// Counts the iterations, and leaves the counter as the serial loop would.
template <class L, class I, class Bound, class Amount>
HDPP_HD Level<I> counted(L &loop, I &counter, Relation relation, Bound bound, int sign, Amount amount) {
  typedef decltype(counter + bound) Common;
  const Common first = Common(counter), last = Common(bound);
  const u64 step = u64(sign) * u64(amount), mask = relation == NotEqual ? ~u64(0) >> (64 - 8 * sizeof(I)) : ~u64(0);
  Level<I> level;
  static_cast<Range &>(level) = {nullptr, u64(counter), step, 0, false};
  level.counter = counter;
  if (holds(first, relation, last)) level.count = count(loop, relation, u64(last) - u64(first), mask, (long long)step);
  counter = I(level.first + level.count * step);
  return level;
}
template <class L, class T, class Bound, class Amount>
HDPP_HD Level<T *> counted(L &loop, T *&counter, Relation relation, Bound bound, int sign, Amount amount) {
  const u64 first = u64(counter), last = u64(bound), step = u64(sign) * u64(amount) * sizeof(T);
  Level<T *> level;
  static_cast<Range &>(level) = {(char *)counter, 0, step, 0, false};
  level.counter = counter;
  if (holds(first, relation, last)) level.count = count(loop, relation, last - first, ~u64(0), (long long)step);
  counter = (T *)(first + level.count * step);
  return level;
}

#pragma nv_exec_check_disable
template <class L, class R, class First, class End>
HDPP_HD auto between(L &loop, const char *name, R &range, First first, End end, bool is_list) {
  Level<decltype(__builtin_addressof(*first))> level;
  const u64 count = u64(end - first);
  level.counter = count ? __builtin_addressof(*first) : nullptr;
  const bool is_local = !loop.is_managed && (is_list || u64(level.counter) - u64(bytes_of(range)) < sizeof range);
  static_cast<Range &>(level) = {(char *)level.counter, 0, sizeof *first, count, is_local};
  if (count && __builtin_addressof(first[end - first - 1]) != level.counter + (count - 1))
    loop.stop("the elements of `%s` are not contiguous", name);
  if (!is_local) loop.template follows<0, 0>(name, level.counter);
  return level;
}
template <class L, class T, size N> HDPP_HD auto ends(L &loop, const char *name, T (&range)[N], bool, int) {
  return between(loop, name, range, range + 0, range + N, false);
}
#pragma nv_exec_check_disable
template <class L, class R, class = decltype(((R *)0)->begin()), class = decltype(((R *)0)->end())>
HDPP_HD auto ends(L &loop, const char *name, R &range, bool is_list, int) {
  return between(loop, name, range, range.begin(), range.end(), is_list);
}
#pragma nv_exec_check_disable
template <class L, class R> HDPP_HD auto ends(L &loop, const char *name, R &range, bool, long) {
  return between(loop, name, range, begin(range), end(range), false);
}
template <class L, class R> HDPP_HD auto elements(L &loop, const char *name, R &range, bool is_list) {
  return ends(loop, name, range, is_list, 0);
}

// The operators of reductions. One that gives `a` for `a` and `a` starts from the variable's value.
#pragma nv_exec_check_disable
template <class T> HDPP_HD auto add(T &a, T &b, int) -> decltype(void(a += b)) { a += b; }
#pragma nv_exec_check_disable
template <class T> HDPP_HD void add(T &a, T &b, long) { a = a + b; }
#pragma nv_exec_check_disable
template <class T> HDPP_HD auto multiply(T &a, T &b, int) -> decltype(void(a *= b)) { a *= b; }
#pragma nv_exec_check_disable
template <class T> HDPP_HD void multiply(T &a, T &b, long) { a = a * b; }
#pragma nv_exec_check_disable
template <class T> HDPP_HD auto intersect(T &a, T &b, int) -> decltype(void(a &= b)) { a &= b; }
#pragma nv_exec_check_disable
template <class T> HDPP_HD void intersect(T &a, T &b, long) { a = a & b; }
#pragma nv_exec_check_disable
template <class T> HDPP_HD auto unite(T &a, T &b, int) -> decltype(void(a |= b)) { a |= b; }
#pragma nv_exec_check_disable
template <class T> HDPP_HD void unite(T &a, T &b, long) { a = a | b; }
#pragma nv_exec_check_disable
template <class T> HDPP_HD auto toggle(T &a, T &b, int) -> decltype(void(a ^= b)) { a ^= b; }
#pragma nv_exec_check_disable
template <class T> HDPP_HD void toggle(T &a, T &b, long) { a = a ^ b; }

struct Idempotent { template <class T> static T start(T &value) { return value; } };
struct Sum {
  template <class T> static T start(T &) { return T(); }
  static float start(float &) { return -0.0f; }
  static double start(double &) { return -0.0; }
  template <class T> static HDPP_HD void join(T &a, T &b) { add(a, b, 0); }
};
struct Product {
  template <class T> static T start(T &) { return T(1); }
  template <class T> static HDPP_HD void join(T &a, T &b) { multiply(a, b, 0); }
};
struct Xor {
  template <class T> static T start(T &) { return T(); }
  template <class T> static HDPP_HD void join(T &a, T &b) { toggle(a, b, 0); }
};
struct And : Idempotent { template <class T> static HDPP_HD void join(T &a, T &b) { intersect(a, b, 0); } };
struct Or : Idempotent { template <class T> static HDPP_HD void join(T &a, T &b) { unite(a, b, 0); } };
struct Min : Idempotent {
#pragma nv_exec_check_disable
  template <class T> static HDPP_HD void join(T &a, T &b) { if (b < a) a = b; }
};
struct Max : Idempotent {
#pragma nv_exec_check_disable
  template <class T> static HDPP_HD void join(T &a, T &b) { if (a < b) a = b; }
};
struct All : Idempotent {
#pragma nv_exec_check_disable
  template <class T> static HDPP_HD void join(T &a, T &b) { a = a && b; }
};
struct Any : Idempotent {
#pragma nv_exec_check_disable
  template <class T> static HDPP_HD void join(T &a, T &b) { a = a || b; }
};

// How a variable gets to the body. A kernel's parameters are mere bytes, so that the host can name the kernel.
struct Copied;
struct Guarded;
struct Staged;
struct Referenced;
template <size Alignment> struct Word { typedef u64 type; };
template <> struct Word<4> { typedef unsigned type; };
template <> struct Word<2> { typedef unsigned short type; };
template <> struct Word<1> { typedef unsigned char type; };
template <size Bytes, size Alignment> struct Slot {
  alignas(Alignment) typename Word<Alignment>::type words[Bytes / sizeof(typename Word<Alignment>::type)];
};
template <class How, class T> struct Shared {
  typedef Slot<sizeof(T), alignof(T)> Parameter;
  const char *name;
  T *object;
};
template <class T> struct Shared<Staged, T> {
  typedef Slot<8, 8> Parameter;
  const char *name;
  T *object;
};
template <class T> struct Shared<Referenced, T> : Shared<Staged, T> {};
// A kernel's parameters have room for only a few large objects.
template <class How, class T, bool = (sizeof(T) > 512)> struct Fitted { typedef Shared<How, T> type; };
template <class How, class T> struct Fitted<How, T, true> { typedef Shared<Staged, T> type; };

template <class T> HDPP_HD typename Fitted<Copied, T>::type copied(const char *name, T &object) {
  return {name, __builtin_addressof(object)};
}
template <class T> HDPP_HD typename Fitted<Guarded, T>::type guarded(const char *name, T &object) {
  return {name, __builtin_addressof(object)};
}
template <class T> HDPP_HD Shared<Staged, T> staged(const char *name, T &object) {
  return {name, __builtin_addressof(object)};
}
template <class T> HDPP_HD Shared<Referenced, T> referenced(const char *name, T &object) {
  Shared<Referenced, T> own;
  return own.name = name, own.object = __builtin_addressof(object), own;
}
template <class Operator, class T> HDPP_HD Shared<Operator, T> reduced(const char *name, T &object) {
  return {name, __builtin_addressof(object)};
}

// A private variable of an OpenMP loop. As a member, an array is copied like any other.
template <class T> struct Private { typename Plain<T>::type value; };
template <class T> struct Private<T &> { typename Plain<T>::type value; };
template <class T> HDPP_HD Private<T> &as_private(T &object) { return *(Private<T> *)__builtin_addressof(object); }

// The room for each block's partial result.
HDPP_HD inline size room(size bytes, unsigned blocks) { return (bytes * blocks + 255) / 256 * 256; }

} }
