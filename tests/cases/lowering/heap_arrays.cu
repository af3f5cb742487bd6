// about: `new[]` and `delete[]` for classes that need only construction, only destruction, or neither
// expect: same
#pragma clang force_cuda_host_device begin
struct OnlyDestroyed { unsigned *count; ~OnlyDestroyed() { if (count) ++*count; } };
struct Filled { unsigned value = 7; ~Filled() {} };
struct Defaulted { unsigned value; Defaulted(unsigned value = 5) : value(value) {} };
struct Copied { unsigned value = 1; };
struct Derived : Defaulted {};
struct Sized { unsigned value; static void operator delete[](void *all, decltype(sizeof 0)) { ::operator delete[](all); } };
template <class T> T *make(unsigned length) { return new T[length](); }
struct Owner {
  OnlyDestroyed *all = new OnlyDestroyed[2]();
  Defaulted *others = new Defaulted[2];
  ~Owner() { delete[] all, delete[] others; }
};
inline unsigned long long compute(unsigned seed) {
  unsigned count = 0, length = 2 + (seed & 1);
  OnlyDestroyed *plain = ::new OnlyDestroyed[length], *zeroed = make<OnlyDestroyed>(length);
  for (unsigned i = 0; i < length; ++i) plain[i].count = &count;
  zeroed[1].count = &count;
  Filled *filled = new Filled[length]{};
  Defaulted *defaulted = make<Defaulted>(length);
  Copied *copied = ::new Copied[length];
  Derived *derived = new Derived[length];
  count += copied[1].value + derived[1].value;
  ::delete[] copied, delete[] derived;
  Sized *sized = make<Sized>(length);
  unsigned sum = filled[length - 1].value * 100 + defaulted[1].value * 10 + sized[1].value;
  delete[] plain, delete[] zeroed, delete[] filled, delete[] defaulted, delete[] sized;
  Owner().all[0].count = &count;
  return sum * 100 + count;
}
#pragma clang force_cuda_host_device end
#include "probe.h"
