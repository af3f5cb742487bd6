// `rand` and its kin, with glibc's sequences. All threads draw from one, which `host_random.h` makes the host's.
namespace __hdpp { namespace random {

// Each word is the sum of those 3 and 31 places before it.
struct Generator {
  unsigned words[31], next, is_seeded;

  HDPP_HD int draw() {
    const unsigned oldest = next;
    next = (next + 1) % 31;
    return int((words[(oldest + 3) % 31] += words[oldest]) >> 1);
  }
  HDPP_HD void seed(unsigned value) {
    long word = int(value ? value : 1);
    for (unsigned &own : words) own = unsigned(word), word = (word * 16807 % 2147483647 + 2147483647) % 2147483647;
    next = 0, is_seeded = true;
    for (int round = 0; round < 310; round++) draw();
  }
};

static HDPP_DEVICE Generator __hdpp_generator;

// Seeds if it is given a seed, and otherwise draws.
HDPP_HD __attribute__((noinline)) inline int step(const unsigned *seed) {
  Generator &generator = __hdpp_generator;
  static ::__hdpp::locks::Mutex mutex;
  ::__hdpp::locks::pthread_mutex_lock(&mutex);
  if (seed || !generator.is_seeded) generator.seed(seed ? *seed : 1);
  const int value = seed ? 0 : generator.draw();
  ::__hdpp::locks::pthread_mutex_unlock(&mutex);
  return value;
}

HDPP_HD inline int rand() { return step(nullptr); }
HDPP_HD inline long random() { return step(nullptr); }
HDPP_HD inline void srand(unsigned seed) { step(&seed); }
HDPP_HD inline void srandom(unsigned seed) { step(&seed); }

} }
