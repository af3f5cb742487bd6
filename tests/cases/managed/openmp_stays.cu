// about: an OpenMP loop that the device cannot run as the host would stays on the host
// expect: runs
// hdpp: --managed --offload-openmp
// flags: -Xcompiler -fopenmp
#include <omp.h>
#include <sys/mman.h>
#include <unistd.h>

#include <list>
#include <stdexcept>
#include <vector>

#include "program.h"
#ifdef __CUDA_ARCH__
#define ON_DEVICE 1
#else
#define ON_DEVICE 0
#endif
struct Source { virtual int value() const { return 0; } };
struct Process : Source { int value() const override { return getpid() < 0; } };
int own;
#pragma omp threadprivate(own)
int elsewhere(int x) { return x; }

int main() {
  int seen = 0, last = 0;
  std::vector<int> values(8);
  const Process process;
  const Source &source = process;
#pragma omp parallel for reduction(+: seen)
  for (int i = 0; i < 8; i++) seen += ON_DEVICE + (omp_get_thread_num() < 0);
#pragma omp parallel for reduction(+: seen)
  for (int i = 0; i < 8; i++) seen += ON_DEVICE + source.value();
#pragma omp parallel for reduction(+: seen) lastprivate(last)
  for (int i = 0; i < 8; i++) seen += ON_DEVICE, last = i;
#pragma omp parallel for reduction(+: seen)
  for (int i = 0; i < 8; i++) seen += ON_DEVICE + own;
#pragma omp parallel for reduction(+: seen)
  for (int i = 0; i < 8; i++) {
    try { seen += ON_DEVICE + values.at(i + 4); } catch (const std::out_of_range &) {}
  }
#pragma omp parallel for reduction(+: seen)
  for (auto value = values.begin(); value < values.end(); ++value) seen += ON_DEVICE + *value;
#pragma omp parallel for reduction(+: seen) collapse(2)
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < i; j++) seen += ON_DEVICE;
#pragma omp parallel for reduction(+: seen)
  for (int i = 0; i < 8; i++) seen += ON_DEVICE + (rand() < 0) + (1.0L + 1e-18L == 1);
#pragma omp parallel for reduction(+: seen)
  for (int i = 0; i < 8; i++) {
    seen += ON_DEVICE;
#pragma omp parallel for
    for (auto value = values.begin(); value < values.begin(); ++value) *value = 0;
  }
#pragma omp parallel reduction(+: seen)
  {
#pragma omp for
    for (int i = 0; i < 8; i++) seen += ON_DEVICE;
  }
  CHECK(seen == 0 && last == 7);

  int *const mapped = (int *)mmap(nullptr, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + 4096;
#pragma omp parallel for
  for (int i = 0; i < 8; i++) mapped[i] = elsewhere(i);
#pragma omp parallel for reduction(+: seen)
  for (int i = 0; i < 8; i++) seen += ON_DEVICE;
  CHECK(mapped[7] == 7 && seen == 8);
}
