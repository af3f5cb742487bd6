// about: constants that point to later ones, and constructed ones with virtual functions
// expect: same
#pragma clang force_cuda_host_device begin
struct Node { const Node *next; int value; };
extern const Node first;
const Node second{&first, 2};
const Node first{nullptr, 1};

struct Step { constexpr Step() {} virtual int of(int x) const { return x; } };
struct Add : Step { int by; constexpr Add(int by) : by(by) {} int of(int x) const override { return x + by; } };
const Add add(3);
constexpr Step same;
const Step *const steps[] = {&add, &same};

inline unsigned long long compute(unsigned seed) {
  const Node *node = &second;
  for (unsigned i = 0; i < (seed & 1); ++i) node = node->next;
  return steps[seed >> 1 & 1]->of(node->value);
}
#pragma clang force_cuda_host_device end
#include "probe.h"
