// about: Boost.Any holds values of several types: typeid
// expect: runs
// hdpp: --infer --on-throw=trap
// needs: libboost-dev
#include <boost/any.hpp>
#include <string>
#include <vector>

#include "program.h"
unsigned long long compute(int seed) {
  std::vector<boost::any> all = {seed, 2.5 * seed, std::string(20, 'a' + seed), 'x'};
  unsigned long long hash = 0;
  for (const boost::any &own : all) {
    if (const int *number = boost::any_cast<int>(&own)) hash = mixed(hash, *number);
    else if (own.type() == typeid(std::string)) hash = mixed_text(hash, boost::any_cast<const std::string &>(own).c_str());
    else hash = mixed(hash, own.type() == typeid(double));
  }
  return hash;
}
int main() { SAME_ON_BOTH_SIDES(16, compute); }
