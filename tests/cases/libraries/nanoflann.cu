// about: nanoflann builds and searches a k-d tree: a pool over malloc, recursion and stderr
// expect: runs
// hdpp: --infer --on-throw=trap
// needs: libnanoflann-dev
#include <nanoflann.hpp>

#include "program.h"
struct Cloud {
  double points[40][2];
  size_t kdtree_get_point_count() const { return 40; }
  double kdtree_get_pt(size_t i, size_t axis) const { return points[i][axis]; }
  template <class Box> bool kdtree_get_bbox(Box &) const { return false; }
};
unsigned long long compute(int seed) {
  Cloud cloud;
  for (int i = 0; i < 40; i++) cloud.points[i][0] = i * 37 % 101, cloud.points[i][1] = (i * i + seed) % 89;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Cloud>, Cloud, 2> tree(2, cloud, {4});
  tree.buildIndex();
  const double place[] = {50, 3.0 * seed};
  unsigned nearest[3];
  double distances[3];
  unsigned long long hash = tree.knnSearch(place, 3, nearest, distances);
  for (int i = 0; i < 3; i++) hash = mixed(mixed(hash, nearest[i]), distances[i]);
  return hash;
}
int main() { SAME_ON_BOTH_SIDES(16, compute); }
