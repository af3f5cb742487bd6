// The device's part of a kernel loop. A thread works out once where it starts in each level, and then only adds.
namespace __hdpp { namespace loops {

// A loop in device code runs where it stands, so it has nothing to check or to launch.
struct Launch {
  static const bool is_managed = false;
  HDPP_HD explicit Launch(const char *, Kind = Unshared) {}
  template <class T> HDPP_HD void when(const T &) {}
  HDPP_HD void collapse(int) {}
  HDPP_HD void stream(cudaStream_t) {}
  HDPP_HD void grid(long long) {}
  HDPP_HD void block(long long) {}
  HDPP_HD void stop(const char *, const char * = "") { asm volatile("trap;"); }
  template <size, size, class... T> HDPP_HD void follows(const char *, T &...) {}
  template <size, size, class... T> HDPP_HD void calls(const char *, T &...) {}
};
HDPP_HD inline bool unlowered() { return false; }

// Joins the values of the first `count` of the warp's `lanes` in lane 0, always in the same order.
template <class Operator, class T> HDPP_DEVICE __attribute__((always_inline)) inline void fold(T &value, unsigned lanes, unsigned count) {
  typedef Slot<sizeof(T), alignof(T)> Bytes;
  const Bytes &own = reinterpret_cast<const Bytes &>(value);
  for (unsigned distance = 16; distance; distance /= 2) {
    Bytes other;
    for (size at = 0; at < sizeof own.words / sizeof own.words[0]; at++)
      other.words[at] = __shfl_down_sync(~0u >> (32 - lanes), +own.words[at], distance);
    if (threadIdx.x % 32 + distance < count) Operator::join(value, reinterpret_cast<T &>(other));
  }
}

// A thread's view of a variable. This one is for a reduction. `results` is where the next one has room for its blocks.
template <class Variable> struct Local;
template <class Operator, class T> struct Local<Shared<Operator, T> > {
  typedef Slot<sizeof(T), alignof(T)> Bytes;
  Bytes own;
  HDPP_DEVICE explicit Local(const Bytes &start) : own(start) {}
  HDPP_DEVICE T &get() { return reinterpret_cast<T &>(own); }
  HDPP_DEVICE __attribute__((always_inline)) void finish(Status *, char *&results, int) {
    static __attribute__((shared)) Bytes of_warps[32];
    const unsigned warp = threadIdx.x / 32, rest = blockDim.x - 32 * warp, lanes = rest < 32 ? rest : 32;
    auto &value = reinterpret_cast<typename Plain<T>::type &>(own);
    fold<Operator>(value, lanes, lanes);
    if (threadIdx.x % 32 == 0) of_warps[warp] = own;
    __syncthreads();
    if (warp == 0) {
      const unsigned warps = (blockDim.x + 31) / 32;
      if (threadIdx.x < warps) own = of_warps[threadIdx.x];
      fold<Operator>(value, lanes, warps);
      if (threadIdx.x == 0) reinterpret_cast<Bytes *>(results)[blockIdx.x] = own;
    }
    __syncthreads();
    results += room(sizeof(T), gridDim.x);
  }
};
template <class T> struct Local<Shared<Copied, T> > {
  const Slot<sizeof(T), alignof(T)> &given;
  HDPP_DEVICE explicit Local(const Slot<sizeof(T), alignof(T)> &given) : given(given) {}
  HDPP_DEVICE T &get() { return *(T *)&given; }
  HDPP_DEVICE void finish(Status *, char *&, int) {}
};
template <class T> struct Local<Shared<Guarded, T> > {
  const Slot<sizeof(T), alignof(T)> &given;
  Slot<sizeof(T), alignof(T)> own;
  HDPP_DEVICE explicit Local(const Slot<sizeof(T), alignof(T)> &given) : given(given), own(given) {}
  HDPP_DEVICE T &get() { return reinterpret_cast<T &>(own); }
  HDPP_DEVICE void finish(Status *status, char *&, int number) {
    for (size at = 0; at < sizeof own.words / sizeof own.words[0]; at++)
      if (own.words[at] != given.words[at]) status->written_copy = number;
  }
};
template <class T> struct Local<Shared<Staged, T> > {
  char *address;
  HDPP_DEVICE explicit Local(const Slot<8, 8> &given) : address((char *)given.words[0]) {}
  HDPP_DEVICE T &get() { return *(T *)address; }
  HDPP_DEVICE void finish(Status *, char *&, int) {}
};

template <class T> struct Local<Shared<Referenced, T> > : Local<Shared<Staged, T> > {
  HDPP_DEVICE explicit Local(const Slot<8, 8> &given) : Local<Shared<Staged, T> >(given) {}
};

template <class Body, class Nest, class... Variables> struct Job;
template <class Body, class... Counters, class... Variables> struct Job<Body, Nest<Counters...>, Variables...> {
  typedef Plan<sizeof...(Counters)> Own;
  static HDPP_DEVICE __attribute__((always_inline)) void work(const Own &plan, Local<Variables> &&...locals) {
    unsigned number = blockIdx.x * blockDim.x + threadIdx.x;
    if (number < plan.threads) Course<Counters...>(plan.walks, number, true).template run<Body>(plan.walks, plan.status, locals.get()...);
    char *results = reinterpret_cast<char *>(plan.status + 1);
    int position = 0;
    const int in_order[] = {0, (locals.finish(plan.status, results, ++position), 0)...};
    (void)in_order, (void)results, (void)position;
  }
  static HDPP_DEVICE __attribute__((always_inline)) void start(const Own &plan, const typename Variables::Parameter &...parameters) {
    work(plan, Local<Variables>(parameters)...);
  }
};

template <class Name, int Depth, class... Parameters> __attribute__((global)) void kernel(Plan<Depth> plan, Parameters... parameters) {
  HDPP_PREPARE_EXIT;
  HDPP_FRAME;
  decltype(closure_of(static_cast<Name *>(nullptr)))::type::start(plan, parameters...);
}

// Deduction drops the typedefs, which nvcc's host code could not spell.
template <class Name, int Depth, size... Bytes, size... Alignment> HDPP_HD void instantiate(Slot<Bytes, Alignment> *...) {
  (void)kernel<Name, Depth, Slot<Bytes, Alignment>...>;
}

// The host pass launches the kernel here. This one instantiates it, and serves device code that gets to the loop.
template <class Name, class Body, class... Counters, class... Variables>
HDPP_HD void run(Launch &, const Nest<Counters...> &nest, Variables... variables) {
  const int depth = sizeof...(Counters);
  ::__hdpp::closures::bind<Name, Job<Body, Nest<Counters...>, Variables...> >();
  instantiate<Name, depth>((typename Variables::Parameter *)nullptr...);
  if (!run_serially<Body>(nest, *variables.object...)) asm volatile("trap;");
}
template <class Name, class Body, class... Counters, class... Variables>
HDPP_HD void offload(Launch &loop, const Nest<Counters...> &nest, Variables... variables) {
  run<Name, Body>(loop, nest, variables...);
}

} }
