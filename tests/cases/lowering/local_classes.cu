// about: members of a class inside a forced function
// expect: same
#pragma clang force_cuda_host_device begin
inline unsigned long long compute(unsigned seed) {
  struct Mixer {
    unsigned state[2];
    explicit Mixer(unsigned s) : state{s, 5} {}
    static unsigned twist(unsigned x) { return x * 31 + 7; }
    unsigned next() { return state[0] = twist(state[0]) + state[1]; }
  } mixer(seed);
  mixer.next();
  return mixer.next();
}
#pragma clang force_cuda_host_device end
#include "probe.h"
