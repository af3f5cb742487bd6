// about: a host call that only another instantiation, or a dead branch, makes
// expect: same
#include <cstdlib>
struct OnHost { unsigned next() const { return std::rand(); } };
#pragma clang force_cuda_host_device begin
struct Fixed { unsigned next() const { return 4; } };
template <class Source> unsigned draw(bool wanted, Source source) { return wanted ? source.next() : 1; }
inline unsigned long long compute(unsigned seed) { return seed + draw(false, OnHost()) + draw(seed > 2, Fixed()); }
#pragma clang force_cuda_host_device end
#include "probe.h"
