// about: an override family with pure, defaulted and library members
// expect: same
#include <cstdio>
#include <exception>
struct Named { virtual ~Named() = default; virtual unsigned id(unsigned x) const = 0; };
struct OnHost : Named { unsigned id(unsigned x) const override { return std::puts("") + x; } };
#pragma clang force_cuda_host_device begin
struct Twice : Named { unsigned id(unsigned x) const override { return 2 * x; } };
struct Thrice final : Twice { unsigned id(unsigned x) const { return 3 * x; } };
struct Fault : std::exception { const char *what() const noexcept override { return "fault"; } };
struct Label { const char *what() const { return "label"; } };
inline unsigned long long compute(unsigned seed) {
  Twice twice;
  Thrice thrice;
  const Named &named = seed & 2 ? static_cast<const Named &>(thrice) : twice;
  return named.id(seed) + Label().what()[seed & 3];
}
#pragma clang force_cuda_host_device end
#include "probe.h"
