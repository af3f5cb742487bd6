// about: std::deque, std::priority_queue, std::stable_sort and std::nth_element
// expect: same
// hdpp: --infer
#include <algorithm>
#include <deque>
#include <queue>

unsigned long long compute(unsigned seed) {
  std::deque<unsigned> values;
  std::priority_queue<unsigned> heap;
  for (int i = 0; i < 40; i++) {
    seed = seed * 1664525u + 1013904223u;
    i % 2 ? values.push_back(seed >> 24) : values.push_front(seed >> 24);
    heap.push(seed >> 20);
  }
  std::nth_element(values.begin(), values.begin() + 9, values.end());
  unsigned long long h = values[9];
  std::stable_sort(values.begin(), values.end(), [](unsigned a, unsigned b) { return a / 16 < b / 16; });
  for (unsigned value : values) h = h * 31 + value + heap.top(), heap.pop();
  return h;
}

#include "probe.h"
