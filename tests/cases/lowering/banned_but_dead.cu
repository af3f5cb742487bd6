// about: banned constructs in reached functions, on paths that no kernel takes
// expect: same
#include <stdexcept>
#include <string>
#include <typeinfo>
int read_setting();
int counter;
#pragma clang force_cuda_host_device begin
struct Base { virtual int kind() const { return 1; } };
struct Derived : Base {};
inline int work(const Base *b) { return dynamic_cast<const Derived *>(b) ? typeid(*b).name()[0] : 0; }
inline int work(double) { static const int cached = read_setting(); thread_local int calls; return cached + ++calls; }
inline int work(char c) { asm volatile("bswap %0" : "+r"(counter)); return c; }
inline int work(long n) { int items[n]; items[0] = 1; return items[0]; }
int work(float) { return ++counter; }
constexpr unsigned positive(int x) { return x < 0 ? throw std::range_error("negative") : x; }
template <bool Checked> unsigned at(unsigned i) try {
  if (Checked && i > 3) throw std::out_of_range("at " + std::to_string(i));
  return i & 3;
} catch (const std::exception &) { return 9; } catch (...) { throw; }
inline unsigned work(unsigned x) {
  static const unsigned steps[] = {1, 2, 3, 4};
  asm("" : "+r"(x));
  return steps[at<false>(x)] + positive(x & 0xff);
}
inline unsigned long long compute(unsigned seed) { return work(seed); }
#pragma clang force_cuda_host_device end
#include "probe.h"
