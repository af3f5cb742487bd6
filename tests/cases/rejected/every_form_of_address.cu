// about: each way to write the address of a host function, which would be null on the device
// expect: rejected
int plain(int x) { return x; }
template <class T> T generic(T x) { return x; }
struct Host { int member(int x) const; };
int Host::member(int x) const { return x; }

#pragma clang force_cuda_host_device begin
typedef int (*Function)(int);
__attribute__((noinline)) inline int apply(Function f, int x) { return f(x); }
struct Holder { Function f; };
struct Defaulted { Function f = plain; };  // error
inline int by_default(int x, Function f = &plain) { return apply(f, x); }  // error
inline int in_braces(int x) { Holder holder = {plain}; return apply(holder.f, x); }  // error
inline int in_cast(int x) { return apply((Function)plain, x); }  // error
inline int of_template(int x) { return apply(&generic<int>, x); }  // error
inline int of_member(int x) { auto pointer = &Host::member; return (Host().*pointer)(x); }  // error

inline unsigned long long compute(unsigned seed) {
  switch (seed) {
    case 0: return apply(Defaulted().f, seed);
    case 1: return by_default(seed);
    case 2: return in_braces(seed);
    case 3: return in_cast(seed);
    case 4: return of_template(seed);
    default: return of_member(seed);
  }
}
#pragma clang force_cuda_host_device end
#include "probe.h"
