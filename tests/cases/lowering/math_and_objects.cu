// about: the math library, and constant objects of library types
// expect: same
#include <array>
#include <chrono>
#include <cmath>
#include <limits>
#include <string_view>
#include <utility>
#pragma clang force_cuda_host_device begin
constexpr std::array<unsigned, 4> make_table() { std::array<unsigned, 4> t{}; for (unsigned i = 0; i < 4; ++i) t[i] = i * i + 1; return t; }
constexpr auto table = make_table();
constexpr std::string_view words[] = {"alpha", "beta"};
constexpr std::pair<int, int> range{3, 9};
static const int base[] = {5, 6};
static const int *const pointers[] = {base, base + 1};
struct Config { static constexpr std::array<int, 2> sizes{{7, 8}}; static constexpr const char *name = "cfg"; static const int count = 3; };
inline unsigned long long compute(unsigned seed) {
  using namespace std::chrono_literals;
  const double x = seed % 17 + 0.5;
  const int kinds = std::fpclassify(x) + std::isnormal(x) + std::isfinite(float(x)) + std::signbit(-x) + std::isgreater(x, 2.0);
  return table[seed & 3] + words[seed & 1].size() + words[0][seed & 3] + range.second + *pointers[seed & 1] + Config::sizes[seed & 1] +
         Config::name[seed & 1] + Config::count + (2s + seed * 1ms).count() + kinds + unsigned(std::pow(2, 3) + std::fabs(-x) + std::floor(x)) +
         std::numeric_limits<unsigned char>::max() + std::lround(x) + unsigned(std::sqrt(16));
}
#pragma clang force_cuda_host_device end
#include "probe.h"
