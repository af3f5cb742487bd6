#include <vector>
void fill(int *a, const std::vector<int> &values) {
#pragma hdpp kernel for
  for (int i = 0; i < 4; i++) {
    a[i] = int(values.size());
    a[i] += values[i];  // fires
  }
}
