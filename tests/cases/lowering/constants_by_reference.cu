// about: constants that are bound to references, in and outside classes
// expect: same
#include <algorithm>
constexpr unsigned floor_value = 5;
#pragma clang force_cuda_host_device begin
struct Limits { static constexpr unsigned top = 100; static constexpr unsigned char steps[3] = {4, 5, 6}; };
constexpr unsigned step(unsigned i) { return Limits::steps[i % 3]; }
static_assert(step(1) == 5, "still a constant expression");
inline unsigned long long compute(unsigned seed) { return std::min(std::max(seed, floor_value), Limits::top) + step(seed); }
#pragma clang force_cuda_host_device end
#include "probe.h"
