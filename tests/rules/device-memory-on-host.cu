__device__ int counts[4];
__device__ __managed__ int shared;
__device__ const int fixed = 1;
void copy(const void *);
int on_host() {
  copy(counts);
  shared = fixed;
  counts[0] = 1;  // fires
  return counts[1];  // fires
}
