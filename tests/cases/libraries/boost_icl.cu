// about: Boost.ICL adds overlapping intervals: std::map
// expect: runs
// hdpp: --infer --on-throw=trap
// needs: libboost-dev
#include <boost/icl/interval_map.hpp>

#include "program.h"
unsigned long long compute(int seed) {
  boost::icl::interval_map<int, int> load;
  for (int i = 0; i < 10; i++) load += std::make_pair(boost::icl::interval<int>::right_open(i * seed % 17, 20 + i), i + 1);
  unsigned long long hash = 0;
  for (const auto &part : load) hash = mixed(mixed(mixed(hash, part.first.lower()), part.first.upper()), part.second);
  return hash;
}
int main() { SAME_ON_BOTH_SIDES(16, compute); }
