// about: C++20 views and range algorithms over a std::span
// expect: same
// hdpp: --infer
// flags: -std=c++20
#include <algorithm>
#include <ranges>
#include <span>

unsigned long long compute(unsigned seed) {
  unsigned values[16];
  std::ranges::generate(values, [&] { return (seed = seed * 1664525u + 1013904223u) >> 24; });
  std::span all(values);
  std::ranges::sort(all.first(12), std::greater<>());
  unsigned long long h = 0;
  auto odd = [](unsigned x) { return x % 2; };
  for (unsigned x : all | std::views::filter(odd) | std::views::transform([](unsigned x) { return x * 3; }) | std::views::reverse)
    h = h * 31 + x;
  return h;
}

#include "probe.h"
