// Makes a variable and its copy on the device one object. Before a launch, what the host has changed goes to the device.
// If kernels may write any, the launch waits, and what they have changed comes back.
//
// A pointer into such a variable is translated. Any other goes as it is, and is named if a kernel then fails.
#pragma GCC system_header
namespace __hdpp { namespace launches {

enum Fact { IsWritten = 1, HasPointers = 2, IsText = 4, HasInitializer = 8 };

extern "C" int synchronize_mapping(size address, size bytes, int flags) __asm__("msync");
extern "C" int *error_number() __asm__("__errno_location");

// The bytes of each side when they were last alike.
struct Copy {
  char *device, *of_host, *of_device;
  // The device's has a value; so has the host's.
  bool is_filled, is_alike;
  bool is_located, holds_host_address;
};

struct Mirror : Variable {
  // The host's bytes before any code has run, if the device has its own initializer for the pointers among them.
  char *initial;
  Mirror *next;
  Copy copies[most_devices];

  static Mirror *&first() {
    static Mirror *latest;
    return latest;
  }

  void add() {
    if ((facts & HasInitializer) && (facts & HasPointers)) __builtin_memcpy(initial = zeros(bytes), host, bytes);
    if (local) local->adopt = adopt;
    next = first(), first() = this;
    Program::own().hooks[OfMirrors] = {before, after};
  }

  static size word(const char *at) {
    size value;
    return __builtin_memcpy(&value, at, sizeof value), value;
  }
  size step() const { return facts & HasPointers ? 8 : 1; }
  size unit(size at) const { return bytes - at < step() ? bytes - at : step(); }
  char *state(const Copy &copy) const { return copy.device + (bytes + 3) / 4 * 4; }

  // An address in a variable wins over that of another's end.
  static size translated(size address, int device, bool to_device) {
    for (size end = 0; end < 2 && address; end++)
      for (Mirror *own = first(); own; own = own->next) {
        const size from = size(to_device ? own->host : own->copies[device].device), to = size(to_device ? own->copies[device].device : own->host);
        if (from && to && address - from < own->bytes + end) return to + (address - from);
      }
    return address;
  }

  // The device has no such variable if its linker has dropped it.
  void locate(Copy &copy) {
    copy.is_located = true;
    if (local) host = local->variable, initial = local->initial;
    if (cudaGetSymbolAddress((void **)&copy.device, symbol) != cudaSuccess) copy.device = nullptr;
    if (!copy.device) return;
    if (!copy.of_host) copy.of_host = zeros(bytes), copy.of_device = zeros(bytes);
    copy.is_filled = copy.is_alike = initial && !local;
    if (!copy.is_filled) return;
    __builtin_memcpy(copy.of_host, initial, bytes);
    check(launches::copy(copy.of_device, copy.device, bytes, cudaMemcpyDeviceToHost));
  }

  void send(Copy &copy, int device) {
    if (!copy.device || (copy.is_alike ? !__builtin_memcmp(copy.of_host, host, bytes) : !host || !has_been_filled())) return;
    size low = bytes, high = 0;
    for (size at = 0; at < bytes; at += step()) {
      if (copy.is_alike && !__builtin_memcmp(copy.of_host + at, host + at, unit(at))) continue;
      const size value = unit(at) == 8 ? translated(word(host + at), device, true) : 0;
      __builtin_memcpy(copy.of_device + at, unit(at) == 8 ? (const char *)&value : host + at, unit(at));
      copy.holds_host_address = copy.holds_host_address || (value && value == word(host + at) && is_host_address(value));
      low = at < low ? at : low, high = at + unit(at);
    }
    __builtin_memcpy(copy.of_host, host, bytes);
    // An earlier kernel may still be reading it, in any stream.
    cudaDeviceSynchronize();
    const unsigned done = 2;
    check(launches::copy(copy.device + low, copy.of_device + low, high - low, cudaMemcpyHostToDevice));
    if (local) check(launches::copy(state(copy), &done, sizeof done, cudaMemcpyHostToDevice));
    cudaDeviceSynchronize();
    copy.is_filled = copy.is_alike = true;
  }

  // The host cannot read a string of the device's, so it gets a copy for good.
  static size text_for_host(size address) {
    const Quiet quiet;
    char *text = nullptr;
    for (size length = 0; (text = static_cast<char *>(__builtin_realloc(text, length + 1))); length++) {
      if (copy(text + length, (const char *)address + length, 1, cudaMemcpyDeviceToHost)) break;
      if (!text[length]) return size(text);
    }
    return __builtin_free(text), address;
  }

  // Gives the host the units of `now` that are new, or with no earlier bytes all.
  void give(Copy &copy, int device, const char *now, const char *earlier) {
    for (const size *range = containers; range[1]; range += 2)
      if (!earlier || __builtin_memcmp(now + range[0], earlier + range[0], range[1] - range[0]))
        stop("a kernel has changed a container in `%s`, whose elements the host and the device cannot share", name);
    for (size at = 0; at < bytes; at += step()) {
      if (earlier && !__builtin_memcmp(now + at, earlier + at, unit(at))) continue;
      size value = unit(at) == 8 ? translated(word(now + at), device, false) : 0;
      if ((facts & IsText) && value && value == word(now + at)) value = text_for_host(value);
      __builtin_memcpy(host + at, unit(at) == 8 ? (const char *)&value : now + at, unit(at));
      __builtin_memcpy(copy.of_host + at, host + at, unit(at));
    }
    copy.is_alike = true;
  }

  void receive(Copy &copy, int device) {
    if (!copy.device || !(facts & IsWritten)) return;
    unsigned seen = 0;
    if (!copy.is_filled) check(launches::copy(&seen, state(copy), sizeof seen, cudaMemcpyDeviceToHost));
    if (!copy.is_filled && !(copy.is_filled = seen)) return;
    char *const now = zeros(bytes);
    check(launches::copy(now, copy.device, bytes, cudaMemcpyDeviceToHost));
    if (copy.is_alike && __builtin_memcmp(now, copy.of_device, bytes)) give(copy, device, now, copy.of_device);
    if (!copy.is_alike && initial) give(copy, device, now, nullptr);
    __builtin_free(copy.of_device);
    copy.of_device = now;
  }

  // The host has just filled a local static that kernels have used before.
  static void adopt(Local *local) {
    for (Mirror *own = first(); own; own = own->next)
      for (int device = 0; own->local == local && device < most_devices; device++) {
        Copy &copy = own->copies[device];
        if (copy.is_filled && !copy.is_alike) own->give(copy, device, copy.of_device, nullptr);
      }
  }

  // Whether it is mapped for the host, and unknown to CUDA.
  static bool is_host_address(size address) {
    const int is_asynchronous = 1, earlier = *error_number();
    const bool is_mapped = address > 65536 && !(address >> 48) && !synchronize_mapping(address / 4096 * 4096, 1, is_asynchronous);
    *error_number() = earlier;
    cudaPointerAttributes known = {};
    return is_mapped && (cudaPointerGetAttributes(&known, (void *)address) != cudaSuccess || known.type == cudaMemoryTypeUnregistered);
  }

  static void before(int device, bool is_new) {
    for (Mirror *own = first(); own; own = own->next)
      if (is_new || !own->copies[device].is_located) own->locate(own->copies[device]);
    for (Mirror *own = first(); own; own = own->next) own->send(own->copies[device], device);
  }

  static void after(int device, cudaStream_t stream, bool has_started) {
    if (!has_started) return;
    bool waits = false;
    for (Mirror *own = first(); own; own = own->next)
      waits |= own->copies[device].device && ((own->facts & IsWritten) || own->copies[device].holds_host_address);
    const int error = waits ? wait_for(stream) : 0;
    const bool is_by_address = error == cudaErrorIllegalAddress || (error >= cudaErrorIllegalInstruction && error <= cudaErrorInvalidPc);
    bool has_suspect = false;
    for (Mirror *own = first(); own; own = own->next) {
      if (!error) own->receive(own->copies[device], device);
      if (!is_by_address || !own->copies[device].holds_host_address) continue;
      flush(nullptr), has_suspect = true;
      print(2, "hdpp: note: `%s` holds an address of the host's, which a kernel cannot follow\n", own->name);
    }
    if (has_suspect) stop("a kernel has failed: %s", cudaGetErrorString(cudaError_t(error)));
  }
};

} }
