// about: std::variant with std::visit, std::bitset and std::chrono
// expect: same
// hdpp: --infer
#include <bitset>
#include <chrono>
#include <variant>

unsigned long long compute(unsigned seed) {
  std::variant<unsigned, std::bitset<100>, std::chrono::milliseconds> value = seed;
  if (seed % 3 == 1) value = std::bitset<100>(seed).set(seed % 90) << 3;
  if (seed % 7 == 0) value = std::chrono::seconds(seed);
  struct {
    unsigned long long operator()(unsigned x) const { return x; }
    unsigned long long operator()(const std::bitset<100> &bits) const { return bits.count() * 100 + bits.test(4); }
    unsigned long long operator()(std::chrono::milliseconds time) const { return time.count(); }
  } visitor;
  return std::visit(visitor, value) * 4 + value.index();
}

#include "probe.h"
