// The stub's part of `--managed`: it calls the runtime around each launch, and tells the device where the host's
// variables are. It has the place of `host_mirrors.h`.
#pragma GCC system_header
namespace __hdpp { namespace launches { inline namespace managed {

// The layout of `mirrors::Reference`.
struct Address {
  char *bytes;
  unsigned state;
};

struct Mirror : Variable {
  Mirror *next;
  Address *addresses[most_devices];
  // The device has been told of it; and that it is filled.
  bool is_located[most_devices], is_filled[most_devices];
  // What kernels have made of a local static that the host has yet to fill.
  char *kept;

  static Mirror *&first() {
    static Mirror *latest;
    return latest;
  }

  void add() {
    if (local) local->adopt = adopt;
    next = first(), first() = this;
  }

  bool has_value() const { return has_been_filled() || local->initial || kept; }

  // The device has no such variable if its linker has dropped it, and the host none if it has no code that declares it.
  void send(int device, bool is_new) {
    if (is_new || !is_located[device]) {
      if (local && !host) host = local->variable ? local->variable : (char *)__builtin_memset(allocate_aligned(256, bytes + 256), 0, bytes);
      if (cudaGetSymbolAddress((void **)&addresses[device], symbol) != cudaSuccess) addresses[device] = nullptr;
    } else if (is_filled[device] || !has_value()) {
      return;
    }
    const Address address = {host, has_value() ? 2u : 0u};
    is_located[device] = true, is_filled[device] = has_value();
    if (addresses[device]) check(copy(addresses[device], &address, sizeof address, cudaMemcpyHostToDevice)), cudaDeviceSynchronize();
  }

  void receive(int device) {
    if (!local || local->is_filled || !addresses[device] || (is_filled[device] && !kept)) return;
    Address address = {};
    if (!kept) check(copy(&address, addresses[device], sizeof address, cudaMemcpyDeviceToHost));
    if (address.state) kept = zeros(bytes);
    if (kept) __builtin_memcpy(kept, host, bytes);
  }

  // The host has just filled it over what kernels have left there.
  static void adopt(Local *local) {
    for (Mirror *own = first(); own; own = own->next)
      if (own->local == local && own->kept) __builtin_memcpy(own->host, own->kept, own->bytes);
  }

  static void before(int device, bool is_new) {
    for (Mirror *own = first(); own; own = own->next) own->send(device, is_new);
    units::__hdpp_managed_before(device, is_new, Program::own().heap.given);
  }

  static void after(int device, cudaStream_t stream, bool has_started) {
    const int error = has_started ? wait_for(stream) : 0;
    const Quiet quiet;
    units::__hdpp_managed_after(error);
    for (Mirror *own = first(); own && !error; own = own->next) own->receive(device);
    if (error == cudaErrorIllegalAddress)
      flush(nullptr), print(2, "hdpp: note: a kernel reaches the heap, the stacks and the variables, but not other memory such as `mmap`'s\n");
  }
};

inline void add_unit(units::Unit &unit) { units::__hdpp_managed_add(&unit), Program::own().hooks[OfManaged] = {Mirror::before, Mirror::after}; }

} } }

// A reset would free the managed heap.
HDPP_WRAP(cudaDeviceReset, ()) {
  return ::__hdpp::units::__hdpp_managed_survives_reset() ? __hdpp_real_cudaDeviceReset() : cudaDeviceSynchronize();
}

// What is shared is registered already, or managed.
HDPP_WRAP(cudaHostRegister, (void *start, decltype(sizeof 0) bytes, unsigned flags)) {
  return ::__hdpp::units::__hdpp_managed_covers(start) ? cudaSuccess : __hdpp_real_cudaHostRegister(start, bytes, flags);
}
HDPP_WRAP(cudaHostUnregister, (void *start)) {
  return ::__hdpp::units::__hdpp_managed_covers(start) ? cudaSuccess : __hdpp_real_cudaHostUnregister(start);
}
HDPP_WRAP(cudaHostGetDevicePointer, (void **result, void *start, unsigned flags)) {
  return ::__hdpp::units::__hdpp_managed_covers(start) ? (*result = start, cudaSuccess) : __hdpp_real_cudaHostGetDevicePointer(result, start, flags);
}

// A program may count on a copy with pageable memory being over when the call returns, and shared memory is not pageable.
#define HDPP_WRAP_COPY(name, queue)                                                                                        \
  HDPP_WRAP(name, (void *to, const void *from, decltype(sizeof 0) bytes, cudaMemcpyKind kind, cudaStream_t stream)) {      \
    const cudaError_t error = __hdpp_real_##name(to, from, bytes, kind, stream);                                           \
    const bool is_shared = kind != cudaMemcpyDeviceToDevice &&                                                             \
                           (::__hdpp::units::__hdpp_managed_covers(to) || ::__hdpp::units::__hdpp_managed_covers(from));   \
    return error || !is_shared || ::__hdpp::launches::is_captured(queue) ? error : cudaError_t(::__hdpp::launches::wait_for(queue)); \
  }
HDPP_WRAP_COPY(cudaMemcpyAsync, stream)
HDPP_WRAP_COPY(cudaMemcpyAsync_ptsz, stream ? stream : cudaStream_t(2))
