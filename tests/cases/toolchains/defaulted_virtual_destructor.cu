// about: nvcc 12 ignores a target on a defaulted destructor, yet wants its overriders to have the same one
// expect: same
// hdpp: --infer
struct Shape { virtual ~Shape() = default; virtual unsigned area() const = 0; };
struct Middle : Shape { ~Middle() override = default; };
struct Counted : Middle {
  unsigned *count;
  explicit Counted(unsigned *count) : count(count) {}
  ~Counted() override { *count += 3; }
  unsigned area() const override { return *count; }
};
unsigned long long compute(unsigned seed) {
  Shape *shape = new Counted(&seed);
  unsigned area = shape->area();
  delete shape;
  return 7ull * area + seed;
}
#include "probe.h"
