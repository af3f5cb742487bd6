__host__ int each_side() { return 1; }
__device__ long each_side() { return 2; }
__device__ long each_side() { return 3; }  // fires
char each_side();  // fires
__attribute__((target("default"))) int versioned() { return 1; }
__attribute__((target("avx2"))) int versioned() { return 2; }
