#include <algorithm>
#include <stdexcept>
int counter;
int elsewhere();
const struct { mutable int uses; } shared = {0};
int counts() { return ++counter + ++shared.uses; }
int throws(int x) { if (x < 0) throw 1; return x; }
int sorts(int *all) { std::sort(all, all + 4); return std::max(all[0], 1); }
int ranges(int x) { switch (x) { case 1 ... 5: return 1; } return 0; }
int both_ways() { __syncthreads(); return 0; }
template <class T> int only() { return 1; }
template <> int only<char>() { throw 2; }

int on_host() { return both_ways(); }
__global__ void kernel(int *out) { *out = counts() + throws(*out) + sorts(out) + ranges(*out) + elsewhere() + both_ways(); }
__global__ void other() { only<int>(); }
