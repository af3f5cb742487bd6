// about: implicit destructors run for the elements of member arrays, of `new[]` and of initializer lists
// expect: same
#include <initializer_list>
#pragma clang force_cuda_host_device begin
struct Counted { unsigned *count; ~Counted() { if (count) ++*count; } };
struct OnHeap : Counted {};
struct Listed { Counted inner; };
struct Looped : Counted {};
template <class T> struct Member : T {};
template <class T> struct Holder { Member<T> all[2]; ~Holder() {} };
inline unsigned length(std::initializer_list<Listed> list) { return list.size(); }
inline unsigned long long compute(unsigned seed) {
  unsigned count = seed;
  {
    OnHeap *heap = new OnHeap[2]();
    heap[1].count = &count;
    delete[] heap;
    Holder<Counted> holder;
    holder.all[seed & 1].count = &count, holder.all[~seed & 1].count = nullptr;
    for (Looped all[2] = {{}, {}}; !all[0].count;) all[0].count = &count;
    seed += length({{{&count}}, {{&count}}});
  }
  return count * 1000ull + seed;
}
#pragma clang force_cuda_host_device end
#include "probe.h"
