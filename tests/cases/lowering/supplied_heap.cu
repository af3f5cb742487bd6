// about: calloc and the nothrow forms of new give memory, or null when there is none
// expect: same
#include <cstdlib>
#include <new>
#pragma clang force_cuda_host_device begin
struct Counted { int &count; explicit Counted(int &to) : count(to) { ++count; } };
struct Huge { char bytes[1ull << 50]; Huge() { bytes[0] = 1; } };
struct alignas(256) Aligned { unsigned value; };
struct Own {
  static void *operator new(size_t, const std::nothrow_t &) noexcept { return nullptr; }
};
inline unsigned long long compute(unsigned seed) {
  unsigned long long h = 0;
  const auto add = [&](unsigned long long x) { h = h * 1000003 + x; };
  if (seed == 0) std::abort();
  int count = 0, *zeros = static_cast<int *>(std::calloc(seed % 5 + 1, sizeof(int)));
  add(zeros[0]), add(zeros[seed % 5]), free(zeros);
  const volatile size_t many = (1ull << 63) + 1;
  void *volatile wrapped = calloc(many, 2);
  add(!wrapped);
  Counted *one = new (std::nothrow) Counted(count);
  unsigned *row = new (std::nothrow) unsigned[seed % 3 + 2]{seed};
  Aligned *aligned = new (std::nothrow) Aligned{seed};
  Huge *volatile huge = new (std::nothrow) Huge;
  void *raw = ::operator new(seed % 9, std::nothrow);
  add(count), add(row[0] + row[1]), add(aligned->value + size_t(aligned) % 256), add(!huge), add(!raw), add(!new (std::nothrow) Own);
  delete one, delete[] row, delete aligned, ::operator delete(raw, std::nothrow);
  return h;
}
#pragma clang force_cuda_host_device end
#include "probe.h"
