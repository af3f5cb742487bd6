constexpr int unreached(int x) { return x ? x : throw x; }
constexpr int reached(int x) { return x ? x : throw x; }  // fires
__global__ void kernel(int *out) { *out = reached(*out); }
inline __device__ void never_called() { try {} catch (...) {} }  // fires
