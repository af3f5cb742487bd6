// flags: -fopenmp-simd
#define N 4
#pragma omp simd simdlen(N)
