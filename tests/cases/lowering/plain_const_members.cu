// about: a member table that is only const and defined outside its class, and a tag that is no constant expression
// expect: same
#pragma clang force_cuda_host_device begin
template <class = void> struct Powers { static const unsigned of_five[4]; };
template <class T> const unsigned Powers<T>::of_five[4] = {1, 5, 25, 125};
struct Tag { explicit Tag(int) {} };
static const Tag tag(0);
inline unsigned with(const Tag &, unsigned x) { return x + 1; }
inline unsigned long long compute(unsigned seed) { return with(tag, Powers<>::of_five[seed & 3]); }
#pragma clang force_cuda_host_device end
#include "probe.h"
