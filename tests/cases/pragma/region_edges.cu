// about: a region may start in a class or in the middle of a declaration, and adds the target that is missing
// expect: same
template <class T> struct Cell;
struct Half {
  unsigned on_host() const;
#pragma clang force_cuda_host_device begin
  unsigned both(unsigned x) const { return x + 2; }
};
__host__ inline unsigned written_host(unsigned x) { return x * 3; }
template <class T> unsigned size_of(T) { return sizeof(T); }
template <class T> struct Cell { T value; T get() const { return value; } T checked() const { if (!value) throw 1; return value; } };
template struct Cell<unsigned>;
unsigned first(unsigned), second(unsigned);
unsigned first(unsigned x) { return x + 1; }
unsigned second(unsigned x) { return x + 2; }
#pragma clang force_cuda_host_device end
template <> inline unsigned size_of<char>(char) { return 50; }
inline unsigned late(unsigned x)
#pragma clang force_cuda_host_device begin
{ return x ^ 9; }
inline unsigned long long compute(unsigned seed) {
  return Half().both(seed) + written_host(seed) + size_of('c') + late(seed) + Cell<unsigned>{seed}.get() +
         first(seed) * second(seed);
}
#pragma clang force_cuda_host_device end
#include "probe.h"
