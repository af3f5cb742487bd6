// about: tsl::hopscotch_map with string keys: std::list and libstdc++'s hash of bytes
// expect: runs
// hdpp: --infer --on-throw=trap
// needs: libtsl-hopscotch-map-dev
#include <string>
#include <tsl/hopscotch_map.h>

#include "program.h"
unsigned long long compute(int seed) {
  tsl::hopscotch_map<std::string, int> counts;
  for (int i = 0; i < 40; i++) counts["key" + std::to_string(i * seed % 23)] += i;
  counts.erase("key0");
  unsigned long long hash = 0;
  for (const auto &entry : counts) hash = mixed(mixed_text(hash, entry.first.c_str()), entry.second);
  return hash;
}
int main() { SAME_ON_BOTH_SIDES(16, compute); }
