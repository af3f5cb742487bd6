// about: the heap serves objects before and after `main`, the C library, a child process, a reset and CUDA's own copies
// expect: runs
// hdpp: --managed
// prints: "before 6" "after 1005"
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <vector>

#include "program.h"
int total(const std::vector<int> &all) {
  int sum = 0;
#pragma hdpp kernel for reduction(+: sum)
  for (int value : all) sum += value;
  return sum;
}
struct Lasting {
  std::vector<int> early = {1, 2, 3}, late;
  Lasting() { printf("before %d\n", total(early)); }
  ~Lasting() { late.push_back(5), printf("after %d\n", total(late)); }
} lasting;

int main() {
  static Lasting made_in_main;
  char *text = strdup("abc");
  lasting.late.assign(1000, 0);
#pragma hdpp kernel for
  for (int i = 0; i < 1000; i++) lasting.late[i] = text[lasting.early[0]] - 'a';
  fflush(stdout);
  int status = 1;
  if (!fork()) _exit(std::vector<int>(lasting.late) != std::vector<int>(1000, 1));
  CHECK(wait(&status) > 0 && status == 0);
#ifdef __CUDACC__
  std::vector<int> large(3 << 20, 2);
  void *on_device;
  CHECK(total(lasting.late) == 1000 && cudaHostRegister(large.data(), 64, 0) == cudaSuccess && cudaMalloc(&on_device, 12 << 20) == cudaSuccess);
  CHECK(cudaMemcpyAsync(on_device, large.data(), 12 << 20, cudaMemcpyHostToDevice) == cudaSuccess);
  large[0] = 9;
  CHECK(cudaMemcpy(&status, on_device, 4, cudaMemcpyDeviceToHost) == cudaSuccess && status == 2);
  CHECK(cudaDeviceReset() == cudaSuccess && total(lasting.late) == 1000);
#endif
  free(text);
  exit(0);
}
