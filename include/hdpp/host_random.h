// Makes the host and the device draw from one sequence of `rand`. For the time of a launch, the device has glibc's state.
#pragma GCC system_header
namespace __hdpp { namespace launches {

extern "C" unsigned *set_state(unsigned *) __asm__("setstate");

// A unit's copy of the generator.
struct Generator {
  const void *symbol;
  Generator *next;

  // The layout of `random::Generator`. glibc has the words after one that holds the position, times 5, and the kind.
  struct State { unsigned words[31], position, is_seeded; };
  struct Lent { Generator *first; unsigned *state, spare[32]; State given; };
  static Lent &lent() {
    static Lent own = {nullptr, nullptr, {3, 1, 2, 3, 4}, {}};
    return own;
  }

  void add() { next = lent().first, lent().first = this, Program::own().hooks[OfRandom] = {before, after}; }

  // The device has none if its linker has dropped it.
  bool transfer(State &state, cudaMemcpyKind kind) const {
    void *device = nullptr;
    if (cudaGetSymbolAddress(&device, symbol) != cudaSuccess) return false;
    return !(kind == cudaMemcpyHostToDevice ? copy(device, &state, sizeof state, kind) : copy(&state, device, sizeof state, kind));
  }

  static void before(int, bool) {
    Lent &own = lent();
    own.state = set_state(own.spare);
    if (own.state[0] % 5 != 3) stop("a kernel cannot draw from a state that `%s` has given another size", "initstate");
    __builtin_memcpy(own.given.words, own.state + 1, sizeof own.given.words), own.given.position = own.state[0] / 5, own.given.is_seeded = 1;
    for (Generator *unit = own.first; unit; unit = unit->next) unit->transfer(own.given, cudaMemcpyHostToDevice);
    cudaDeviceSynchronize();
  }

  static void after(int, cudaStream_t stream, bool has_started) {
    Lent &own = lent();
    const bool has_ended = has_started && !wait_for(stream);
    const Quiet quiet;
    State now;
    for (Generator *unit = own.first; unit && has_ended; unit = unit->next)
      if (unit->transfer(now, cudaMemcpyDeviceToHost) && __builtin_memcmp(&now, &own.given, sizeof now))
        __builtin_memcpy(own.state + 1, now.words, sizeof now.words), own.state[0] = 5 * now.position + 3;
    set_state(own.state);
  }
};

} }
