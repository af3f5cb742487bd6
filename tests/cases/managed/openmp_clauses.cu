// about: OpenMP's clauses, `atomic` and `critical` keep their meaning on the device
// expect: runs
// hdpp: --managed --offload-openmp
// threads: 400
#include <string>
#include <vector>

#include "program.h"
#ifdef __CUDA_ARCH__
#define IS_ON_DEVICE 1
#elif defined __CUDACC__
#define IS_ON_DEVICE 0
#else
#define IS_ON_DEVICE 1
#endif
#define DEPTH 2

long logged;
void log(int value) {
#pragma omp atomic
  logged += value;
}

struct Grid {
  std::vector<int> cells = std::vector<int>(400);
  int largest = 0, scratch = -1;
  template <class T> void fill(T base) {
    int i, j;
#pragma omp parallel for simd collapse(DEPTH) private(i, j, scratch) num_threads(3) default(shared)
    for (i = 0; i < 20; i++)
      for (j = 0; j < 20; j++) {
        scratch = i * 20 + j;
        cells[scratch] = int(base) + scratch * IS_ON_DEVICE;
#pragma omp critical(widest)
        if (cells[scratch] > largest) largest = cells[scratch];
      }
  }
};

int main() {
  Grid grid;
  grid.fill(1.0);
  CHECK(grid.cells[399] == 400 && grid.largest == 400);

  int histogram[4] = {}, next = 0, all = 1, least = 99, table[3] = {5, 6, 7}, offloaded = 0;
  unsigned bits = 0;
  double sum = 0, product = 1, debt = 0;
  float half = 0;
  std::vector<int> tickets(64), order;
  std::string prefix = "a prefix that is on the heap";
#pragma omp parallel for firstprivate(prefix, table) reduction(-: debt) reduction(&&: all) reduction(min: least) reduction(+: offloaded) schedule(dynamic, 2)
  for (int i = 0; i < 64; i++) {
    int ticket, seen;
    prefix.resize(28), prefix += 'x';
    debt -= table[1], all = all && prefix.size() == 29, least = i < least ? i : least, offloaded += IS_ON_DEVICE;
#pragma omp atomic
    histogram[i % 4]++;
#pragma omp atomic update
    sum = sum + 0.5 * i;
#pragma omp atomic
    half -= 0.5f;
#pragma omp atomic
    product = (i < 3 ? 2 : 1) * product;
#pragma omp atomic seq_cst
    bits |= 1u << i % 5;
    if (i % 2)
#pragma omp atomic capture
      ticket = next++;
    else
#pragma omp atomic capture
    {
      next += 1;
      ticket = next;
    }
#pragma omp atomic read
    seen = next;
#pragma omp atomic write
    tickets[i] = ticket - !(i % 2) + (seen < ticket) * 1000;
#pragma omp critical
    order.push_back(i);
    log(i);
  }
  int ticket_sum = 0;
  for (int ticket : tickets) ticket_sum += ticket;
  CHECK(offloaded == 64 && debt == -384 && all == 1 && least == 0 && histogram[3] == 16 && sum == 1008 && half == -32 && product == 8);
  CHECK(bits == 31 && next == 64 && ticket_sum == 2016 && order.size() == 64 && logged == 2016);

  for (int count : {3, 100}) {
    offloaded = 0;
#pragma omp parallel for if (parallel: count > 10) reduction(+: offloaded)
    for (int i = 0; i < count; i++) offloaded += 1 + IS_ON_DEVICE;
#ifdef __CUDACC__
    CHECK(offloaded == (count > 10 ? 200 : 3));
#endif
  }
}
