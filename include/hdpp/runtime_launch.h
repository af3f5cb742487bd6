// The host's part of a kernel loop: it checks pointers, stages arrays, launches, waits, and joins the blocks' results.
// Device code may hold a loop too, and the host pass checks that, so what an edit calls is host-device.
namespace __hdpp { namespace loops {

using ::__hdpp::checks::check;

template <class Name, int Depth, class... Parameters> __attribute__((global)) void kernel(Plan<Depth>, Parameters...) {}

template <class Name, int Depth, size... Bytes, size... Alignment> const void *kernel_for(Slot<Bytes, Alignment> *...) {
  return (const void *)kernel<Name, Depth, Slot<Bytes, Alignment>...>;
}

// Lets the host compiler refuse a loop that would otherwise run on the host.
HDPP_HD __attribute__((error("hdpp has not seen this kernel loop instantiated; instantiate its template explicitly"))) bool unlowered();

extern "C" int find_object_file(const void *address, void *description) __asm__("dladdr");
extern "C" void *map(void *, size, int, int, int, long) __asm__("mmap");
extern "C" int unmap(void *, size) __asm__("munmap");
// Those of the runtime of `--managed`.
extern "C" __attribute__((weak)) bool is_shared(const void *) __asm__("__hdpp_managed_covers");
extern "C" __attribute__((weak)) bool may_launch() __asm__("__hdpp_managed_may_launch");

// A variable, or the elements of a range.
struct Argument {
  const char *name;
  char *object;
  size bytes;
  bool is_staged;
  void (*start)(void *to, void *variable), (*join)(void *variable, void *partial);
  // Where it is in the staging area.
  size offset;
  // The address that the body gets in place of a copy.
  char *on_device;
};

// Memory of ours that kernels write to. A reset of the device only ends its registration, so it never dangles.
// It is not from the heap, which `--managed` registers.
struct Mailbox {
  Mailbox *next;
  char *memory;
  size bytes;

  // Puts one back among the idle ones, or with none takes one.
  static Mailbox *exchange(Mailbox *idle) {
    static Mailbox *first;
    static int is_locked;
    while (__sync_lock_test_and_set(&is_locked, 1)) {}
    Mailbox *const taken = first;
    if (idle) idle->next = first, first = idle;
    else if (taken) first = taken->next;
    __sync_lock_release(&is_locked);
    return idle ? nullptr : taken ? taken : static_cast<Mailbox *>(__builtin_calloc(1, sizeof(Mailbox)));
  }

  // Gives the device's address of at least so many bytes.
  Status *open(const char *place, size wanted) {
    const char *const failure = "a kernel loop cannot share memory with the device: %s";
    cudaPointerAttributes known = {};
    if (memory) check(place, failure, cudaPointerGetAttributes(&known, memory));
    if (wanted > bytes) {
      if (known.type != cudaMemoryTypeUnregistered) check(place, failure, cudaHostUnregister(memory));
      if (memory) unmap(memory, bytes);
      const int read_and_write = 3, private_and_anonymous = 0x22;
      bytes = (wanted / 65536 + 1) * 65536, known = {};
      memory = static_cast<char *>(map(nullptr, bytes, read_and_write, private_and_anonymous, -1, 0));
    }
    if (known.type == cudaMemoryTypeUnregistered) {
      const unsigned is_portable = 1, is_mapped = 2;
      check(place, failure, cudaHostRegister(memory, bytes, is_portable | is_mapped));
      check(place, failure, cudaPointerGetAttributes(&known, memory));
    }
    __builtin_memset(memory, 0, sizeof(Status));
    return static_cast<Status *>(known.devicePointer);
  }
};

// One block of device memory for all that is staged. What overlaps on the host does so there too.
struct Stage {
  const char *place;
  cudaStream_t stream;
  Argument *first, *end;
  size bytes;
  char *before, *device;

  Argument *largest_around(Argument *own) const {
    Argument *largest = nullptr;
    for (Argument *other = first; other != end; other++) {
      const bool holds = other->object <= own->object && own->object + own->bytes <= other->object + other->bytes;
      if (other->is_staged && holds && (!largest || other->bytes > largest->bytes)) largest = other;
    }
    return largest;
  }

  bool is_outermost(Argument *own) const { return own->is_staged && largest_around(own) == own; }

  void fill() {
    for (Argument *own = first; own != end; own++)
      if (is_outermost(own)) own->offset = room(bytes, 1) + u64(own->object) % 256, bytes = own->offset + own->bytes;
    if (!bytes) return;
    const char *const failure = "a kernel loop cannot copy its arrays to the device: %s";
    before = checks::allocate(place, 2 * bytes);
    check(place, failure, cudaMalloc((void **)&device, bytes));
    for (Argument *own = first; own != end; own++) {
      if (is_outermost(own)) __builtin_memcpy(before + own->offset, own->object, own->bytes);
      if (Argument *whole = own->is_staged ? largest_around(own) : nullptr)
        own->on_device = device + whole->offset + (own->object - whole->object);
    }
    check(place, failure, cudaMemcpyAsyncHDPP_STREAM(device, before, bytes, cudaMemcpyHostToDevice, stream));
  }

  // Only the bytes that have changed go back, since an object may be constant or in use by another thread.
  void empty() {
    if (!bytes) return;
    const char *const failure = "a kernel loop cannot copy its arrays back: %s", *const after = before + bytes;
    check(place, failure, cudaMemcpyAsyncHDPP_STREAM(before + bytes, device, bytes, cudaMemcpyDeviceToHost, stream));
    check(place, failure, cudaStreamSynchronizeHDPP_STREAM(stream));
    check(place, failure, cudaFree(device));
    for (Argument *own = first; own != end; own++) {
      if (!is_outermost(own) || !__builtin_memcmp(before + own->offset, after + own->offset, own->bytes)) continue;
      for (size at = own->offset; at < own->offset + own->bytes; at++)
        if (before[at] != after[at]) own->object[at - own->offset] = after[at];
    }
    __builtin_free(before);
  }
};

template <class T> struct IsPointer { static const bool value = false; };
template <class T> struct IsPointer<T *> { static const bool value = true; };

struct Launch {
  const char *place;
  cudaStream_t queue = nullptr;
  // Zero unless a clause gives them.
  u64 blocks = 0, block_size = 0;
  int depth = 1;
  Kind kind;
  bool is_managed, is_serial;

#pragma nv_exec_check_disable
  template <int = 0> HDPP_HD explicit Launch(const char *place, Kind kind = Unshared)
      : place(place), kind(kind), is_managed(kind != Unshared), is_serial(is_managed && !may_launch()) {}
  template <class T> HDPP_HD void when(const T &condition) { is_serial = is_serial || !condition; }
  HDPP_HD void collapse(int levels) { depth = levels; }
  HDPP_HD void stream(cudaStream_t given) { queue = given; }
  HDPP_HD void grid(long long given) { blocks = within(given, 0x7fffffff, "`grid` must be from 1 to 2^31 - 1"); }
  HDPP_HD void block(long long given) { block_size = within(given, 1024, "`block` must be from 1 to 1024"); }

#pragma nv_exec_check_disable
  template <int = 0> HDPP_HD void stop(const char *format, const char *detail = "") { checks::stop(place, format, detail); }

  HDPP_HD u64 within(long long value, long long most, const char *rule) {
    if (value < 1 || value > most) stop(rule);
    return u64(value);
  }

  // The body follows the pointer at this offset in a variable of this size, or with zero in one that is a pointer.
  template <size Bytes, class T> static HDPP_HD const char *pointer_in(T &variable, size offset) {
    const char *pointer = nullptr;
    if ((IsPointer<typename Plain<T>::type>::value ? 0 : sizeof(T)) == Bytes)
      __builtin_memcpy(&pointer, bytes_of(variable) + offset, sizeof pointer);
    return pointer;
  }
#pragma nv_exec_check_disable
  template <size Bytes, size Offset, class... T> HDPP_HD void follows(const char *name, T &...variables) {
    const char *const pointers[] = {nullptr, pointer_in<Bytes>(variables, Offset)...};
    for (const char *pointer : pointers)
      if (pointer) needs(pointer, "the kernel loop follows `%s`, which points to memory that the device cannot reach", name);
  }
#pragma nv_exec_check_disable
  template <size Bytes, size Offset, class... T> HDPP_HD void calls(const char *name, T &...variables) {
    const char *const pointers[] = {nullptr, pointer_in<Bytes>(variables, Offset)...};
    void *description[8];
    for (const char *pointer : pointers)
      if (pointer && find_object_file(pointer, description))
        stop("the kernel loop calls `%s`, which points to the host's code", name);
  }

  void needs(const char *pointer, const char *format, const char *name) {
    if (is_serial || is_reachable(pointer)) return;
    if (kind == OpenMp) return void(is_serial = true);
    if (!is_managed) checks::print(2, "%s: note: `--managed` lets a kernel use the host's memory\n", place);
    stop(format, name);
  }

  int attribute(cudaDeviceAttr which) {
    int device = 0, value = 0;
    check(place, "a kernel loop has no device: %s", cudaGetDevice(&device));
    check(place, "a kernel loop has no device: %s", cudaDeviceGetAttribute(&value, which, device));
    return value;
  }

  // It may point to the end of an allocation, or to just before one whose indices start at 1.
  bool is_reachable(const char *pointer) {
    const long neighbours[] = {0, -1, 16};
    for (long distance : neighbours) {
      cudaPointerAttributes known = {};
      check(place, "a kernel loop has no device: %s", cudaPointerGetAttributes(&known, (void *)(u64(pointer) + u64(distance))));
      if (known.type != cudaMemoryTypeUnregistered) return true;
    }
    return attribute(cudaDevAttrPageableMemoryAccess) || (is_managed && is_shared(pointer));
  }

  // Inner levels get threads first. Those past `depth` are not collapsed in this instantiation, and get one.
  unsigned share(const Range *ranges, int levels, Walk *walks) {
    if (!block_size) block_size = 256;
    u64 spare = block_size * (blocks ? blocks : 16 * u64(attribute(cudaDevAttrMultiProcessorCount))), threads = 1;
    if (spare > 1u << 31) blocks = (1u << 31) / block_size, spare = blocks * block_size;
    for (int level = levels; level--;) {
      const u64 own = level >= depth ? 1 : ranges[level].count < spare ? ranges[level].count : spare;
      walks[level] = walk_of(ranges[level], unsigned(own));
      spare /= own, threads *= own;
    }
    if (!blocks) blocks = (threads - 1) / block_size + 1;
    return unsigned(threads);
  }

  // `arguments` has room for one more for each level, and `parameters` starts with the plan.
  void run(const void *function, const Range *ranges, int levels, Walk *walks, Status *&status, unsigned &threads,
           Argument *arguments, int count, void **parameters) {
    threads = share(ranges, levels, walks);
    Argument *const end = arguments + count;
    for (int level = 0; level < levels; level++) {
      const Range &range = ranges[level];
      end[level] = {"", range.base, range.count * range.step, range.is_local, nullptr, nullptr, 0, nullptr};
    }
    Stage stage = {place, queue, arguments, end + levels, 0, nullptr, nullptr};
    stage.fill();
    for (int level = 0; level < levels; level++)
      if (end[level].is_staged) walks[level].base = end[level].on_device;

    size bytes = sizeof(Status);
    for (Argument *own = arguments; own != end; own++)
      if (own->join) own->offset = bytes, bytes += room(own->bytes, unsigned(blocks));
    Mailbox *const mailbox = Mailbox::exchange(nullptr);
    status = mailbox->open(place, bytes);
    for (Argument *own = arguments; own != end; own++) {
      if (own->join) own->start(mailbox->memory + own->offset, own->object);
      *++parameters = own->join ? mailbox->memory + own->offset : own->on_device ? (void *)&own->on_device : own->object;
    }
    const dim3 grid_shape((unsigned)blocks), block_shape((unsigned)block_size);
    check(place, "this kernel loop cannot start: %s", cudaLaunchKernelHDPP_STREAM(function, grid_shape, block_shape, parameters - count, 0, queue));
    check(place, "this kernel loop has failed: %s", cudaStreamSynchronizeHDPP_STREAM(queue));

    const Status &outcome = *reinterpret_cast<Status *>(mailbox->memory);
    if (outcome.written_counter) stop("this kernel loop has written its counter");
    if (outcome.written_copy) stop("this kernel loop has written `%s`, of which it has only a copy", arguments[outcome.written_copy - 1].name);
    stage.empty();
    if (outcome.has_exited) checks::end_program(outcome.exit_status);
    for (Argument *own = arguments; own != end; own++)
      for (u64 number = 0; own->join && number < blocks; number++)
        own->join(own->object, mailbox->memory + own->offset + number * own->bytes);
    Mailbox::exchange(mailbox);
  }
};

template <class Operator, class T> struct Reduction {
  typedef typename Plain<T>::type Value;
  static void start(void *to, void *variable) {
    const Value value = Operator::start(*static_cast<Value *>(variable));
    __builtin_memcpy(to, bytes_of(value), sizeof value);
  }
  static void join(void *variable, void *partial) { Operator::join(*static_cast<Value *>(variable), *static_cast<Value *>(partial)); }
};
template <class Operator, class T> Argument argument(Shared<Operator, T> own) {
  return {own.name, bytes_of(*own.object), sizeof(T), false, Reduction<Operator, T>::start, Reduction<Operator, T>::join, 0, nullptr};
}
template <class T> Argument argument(Shared<Copied, T> own) { return {own.name, bytes_of(*own.object), sizeof(T), false, nullptr, nullptr, 0, nullptr}; }
template <class T> Argument argument(Shared<Guarded, T> own) { return argument(Shared<Copied, T>{own.name, own.object}); }
template <class T> Argument argument(Shared<Staged, T> own) { return {own.name, bytes_of(*own.object), sizeof(T), true, nullptr, nullptr, 0, nullptr}; }
template <class T> Argument argument(Shared<Referenced, T> own) {
  return {own.name, bytes_of(*own.object), sizeof(T), false, nullptr, nullptr, 0, bytes_of(*own.object)};
}

template <class How, class T> void check_place(Launch &, Shared<How, T>) {}
template <class T> void check_place(Launch &loop, Shared<Referenced, T> own) {
  loop.needs(bytes_of(*own.object), "the kernel loop uses `%s`, which is in memory that the device cannot reach", own.name);
}

#pragma nv_exec_check_disable
template <class Name, class Body, class... Counters, class... Variables>
HDPP_HD void run(Launch &loop, const Nest<Counters...> &nest, Variables... variables) {
  const int depth = sizeof...(Counters), count = sizeof...(Variables);
  Plan<depth> plan;
  Argument arguments[count + depth] = {argument(variables)...};
  void *parameters[count + 1] = {&plan};
  const void *const function = kernel_for<Name, depth>((typename Variables::Parameter *)nullptr...);
  loop.run(function, nest.ranges, depth, plan.walks, plan.status, plan.threads, arguments, count, parameters);
}

// Under `--managed` the host can run the body too. So it has every virtual table and function that a kernel may hand back.
#pragma nv_exec_check_disable
template <class Name, class Body, class... Counters, class... Variables>
HDPP_HD void offload(Launch &loop, const Nest<Counters...> &nest, Variables... variables) {
  const int in_order[] = {0, (check_place(loop, variables), 0)...};
  (void)in_order;
  if (!loop.is_serial) run<Name, Body>(loop, nest, variables...);
  else if (!run_serially<Body>(nest, *variables.object...)) loop.stop("this kernel loop has written its counter");
}

} }
