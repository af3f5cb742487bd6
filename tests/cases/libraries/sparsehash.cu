// about: Google's sparse and dense hash maps: realloc, and messages to stderr
// expect: runs
// hdpp: --infer --on-throw=trap
// needs: libsparsehash-dev
#include <sparsehash/dense_hash_map>
#include <sparsehash/sparse_hash_map>

#include "program.h"
unsigned long long compute(int seed) {
  google::sparse_hash_map<int, int> sparse;
  google::dense_hash_map<int, int> dense;
  dense.set_empty_key(-1);
  for (int i = 0; i < 80; i++) sparse[i * i % 61 + seed] += i, dense[i * seed % 47] ^= i;
  unsigned long long hash = 0;
  for (const auto &entry : sparse) hash = mixed(mixed(hash, entry.first), entry.second);
  for (const auto &entry : dense) hash = mixed(mixed(hash, entry.first), entry.second);
  return hash;
}
int main() { SAME_ON_BOTH_SIDES(16, compute); }
