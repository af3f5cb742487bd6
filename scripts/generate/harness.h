// The start of each generated program. Without nvcc the "device" is the host.
#include <cctype>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cwchar>
#include <new>
#include <stdexcept>
#include <typeinfo>
#include <strings.h>
#include <unistd.h>

using u64 = unsigned long long;
constexpr int SEEDS = 16;
struct Values { unsigned seeds[SEEDS]; u64 host[SEEDS], device[SEEDS]; };

#ifdef __CUDACC__
#define HOST __host__
#define KERNEL __global__
#define LAUNCH(kernel, ...) kernel<<<1, 1>>>(__VA_ARGS__)

inline void must(cudaError_t error) {
  if (error) fprintf(stderr, "%s\n", error == cudaErrorLaunchFailure ? "the kernel trapped" : "the kernel failed"), exit(1);
}

template <class F> HOST void on_device(Values &values, F launch) {
  Values *copy;
  must(cudaMalloc(&copy, sizeof values));
  must(cudaMemcpy(copy, &values, sizeof values, cudaMemcpyHostToDevice));
  launch(copy);
  must(cudaGetLastError());
  must(cudaMemcpy(&values, copy, sizeof values, cudaMemcpyDeviceToHost));
  must(cudaFree(copy));
}
#else
#define HOST
#define KERNEL
#define LAUNCH(kernel, ...) kernel(__VA_ARGS__)
template <class F> void on_device(Values &values, F launch) { launch(&values); }
#endif

// One thread takes all the seeds, so that a function may write to a static.
template <class F> KERNEL void each_seed(F work, Values *values) {
  for (int i = 0; i < SEEDS; i++) values->device[i] = work(values->seeds[i]);
}

template <class F> HOST void run_lambda(F work, Values &values) {
  for (int i = 0; i < SEEDS; i++) values.host[i] = work(values.seeds[i]);
  on_device(values, [&](Values *copy) { LAUNCH(each_seed, work, copy); });
}

// Prints the function's number, and then the host's and the device's value for each seed.
inline HOST void report(int function, const Values &values) {
  printf("%d", function);
  for (int i = 0; i < SEEDS; i++) printf(" %llx %llx", values.host[i], values.device[i]);
  printf("\n");
  fflush(stdout);
}
