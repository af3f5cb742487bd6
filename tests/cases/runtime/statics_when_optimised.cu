// about: a local static is one object even if the host's optimiser finds no use for its function
// expect: runs
// hdpp: --infer
// flags: -O2
#include "program.h"
int seed = 4;
struct Counter { int count = seed; };
template <class T> Counter &of_type() { static Counter own; return own; }
inline Counter &of_inline() { static Counter own; return own; }
static Counter &of_static() { static Counter own; return own; }
template <class T> struct Holder { static Counter &get() { static Counter own; return own; } };
template <class T> __global__ void count(T *sum) { *sum = of_type<T>().count++ + of_inline().count++ + of_static().count++ + Holder<T>::get().count++; }
inline int never_called() { return of_type<long>().count + Holder<long>::get().count; }

int main() {
  int *sums = reachable<int>(3);
  for (int round = 0; round < 2; round++) {
    count<<<1, 1>>>(sums);
    on_device(1, [=](int) { static Counter own; sums[1] = own.count++; });
#pragma hdpp kernel for
    for (int i = 0; i < 1; i++) { static Counter own; sums[2] = own.count++; }
  }
  CHECK(sums[0] == 20 && sums[1] == 5 && sums[2] == 5);
}
