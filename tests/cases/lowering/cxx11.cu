// about: the edits and the supplied code are valid C++11
// expect: same
// flags: -std=c++11
#include <algorithm>
#include <cstring>
#pragma clang force_cuda_host_device begin
struct Limits { static constexpr unsigned top = 9; };
constexpr unsigned Limits::top;
inline const unsigned &least(const unsigned &a, const unsigned &b) { return a < b ? a : b; }
constexpr unsigned checked(unsigned x) { return x < 100 ? x : throw 1; }
inline unsigned long long compute(unsigned seed) { return least(seed, Limits::top) + checked(seed & 63) + __builtin_ctz(seed) + std::strlen(seed & 2 ? "ab" : "c"); }
#pragma clang force_cuda_host_device end
#include "probe.h"
