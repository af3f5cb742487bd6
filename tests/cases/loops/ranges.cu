// about: range-based loops over local arrays, lists, spans and containers in memory that the device reaches
// expect: runs
// flags: -std=c++20
#include <array>
#include <span>
#include <utility>
#include <vector>

#include "program.h"
template <class T> struct Pinned {
  using value_type = T;
  T *allocate(size_t count) { return reachable<T>(count); }
  void deallocate(T *memory, size_t) { cudaFreeHost(memory); }
  bool operator==(const Pinned &) const = default;
};
int main() {
  int local[300] = {1, 2, 3};
#pragma hdpp kernel for
  for (int &value : local) value += 10 + (&value - local);
  CHECK(local[2] == 15 && local[299] == 309);

  std::array<std::pair<int, float>, 4> pairs{{{1, 1}, {2, 2}, {3, 3}, {4, 4}}};
  std::vector<double, Pinned<double>> values(1000, 2);
  double sum = 0;
#pragma hdpp kernel for collapse(3) reduction(+: sum)
  for (const auto &[count, weight] : pairs)
    for (int sign : {1, -3})
      for (double value : values) sum += count * weight * sign * value;
  CHECK(sum == 30 * -2 * 2000);

#pragma hdpp kernel for
  for (auto &value : std::span(values).subspan(10, 5)) value = 7;
#pragma hdpp kernel for
  for (size_t i = 0; i < values.size(); i++) values[i] += double(values.size());
  CHECK(values[9] == 1002 && values[14] == 1007 && values[15] == 1002);
#pragma hdpp kernel for
  for (auto &value : std::span<double>()) value = 1;
#pragma hdpp kernel for
  for (int i = 0; i < 4; i++) pairs[i].first = -i;
  CHECK(pairs[3].first == -3 && pairs[3].second == 4);
}
