#pragma once
#include <memory>
#include <vector>

struct Law {
  virtual ~Law() = default;
  virtual double flux(double value) const = 0;
};
struct Linear : Law {
  double slope = 2;
  double flux(double value) const override { return slope * value; }
};
struct Mesh {
  explicit Mesh(int count);
  std::vector<double> values;
  double *weights;
  std::shared_ptr<Law> law;
};
extern double scale;
inline int &steps() {
  static int count = int(scale);
  return count;
}
void advance(Mesh &);
