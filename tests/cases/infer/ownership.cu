// about: std::unique_ptr, std::shared_ptr and std::function, with virtual calls
// expect: same
// hdpp: --infer
#include <functional>
#include <memory>

struct Shape {
  virtual ~Shape() = default;
  virtual unsigned area() const = 0;
};
struct Square : Shape {
  explicit Square(unsigned side) : side(side) {}
  unsigned area() const override { return side * side; }
  unsigned side;
};

unsigned long long compute(unsigned seed) {
  std::unique_ptr<Shape> own = std::make_unique<Square>(seed % 100);
  std::shared_ptr<Shape> shared = std::make_shared<Square>(seed % 7), other = shared;
  std::function<unsigned(unsigned)> scaled = [shared](unsigned x) { return x * shared->area(); };
  return own->area() * 1000ull + scaled(3) + other.use_count();
}

#include "probe.h"
