// about: banned constructs and whole classes that macros write
// expect: same
#include <stdexcept>
#pragma clang force_cuda_host_device begin
#define REQUIRE(condition) do { if (!(condition)) throw std::logic_error(#condition); } while (0)
#define TRY try
#define CATCH(type) catch (const type &)
#define UNROLLED _Pragma("unroll") for
#define self_named(x) self_named(x, 1)
#define COUNTER(name, step) struct name { unsigned at; unsigned next() { UNROLLED (int i = 0; i < step; ++i) ++at; return at; } };
COUNTER(ByTwo,
        2)
inline unsigned (self_named)(unsigned x, unsigned y) { return x + y; }
#define WRAPPER inline unsigned wrapper(unsigned x) { REQUIRE(sizeof x == 4); return self_named(x); }
WRAPPER
inline unsigned long long compute(unsigned seed) {
  REQUIRE((seed | 1) != 0);
  TRY { seed = wrapper(seed); } CATCH(std::exception) { seed = 0; }
  return ByTwo{seed}.next();
}
#pragma clang force_cuda_host_device end
#include "probe.h"
