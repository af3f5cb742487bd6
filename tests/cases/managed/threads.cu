// about: several threads start loops on each other's locals, while all allocate and count references
// expect: runs
// hdpp: --managed
#include <memory>
#include <thread>
#include <vector>

#include "program.h"
int main() {
  const auto shared = std::make_shared<std::vector<int>>(50, 2);
  int sums[4] = {};
  std::thread outer([&] {
    const std::vector<int> weights = {1, 2, 3, 4};
    std::vector<std::thread> workers;
    for (int number = 0; number < 4; number++)
      workers.emplace_back([&, number] {
        for (int round = 0; round < 5; round++) {
          std::vector<std::shared_ptr<std::vector<int>>> copies(50, shared);
          int sum = 0;
#pragma hdpp kernel for reduction(+: sum)
          for (int i = 0; i < 50; i++) {
            const auto own = shared;
            sum += (*own)[i] * weights[number];
            copies[i] = i % 2 ? std::make_shared<std::vector<int>>(3) : own;
          }
          sums[number] += sum;
        }
      });
    for (auto &worker : workers) worker.join();
  });
  outer.join();
  CHECK(sums[0] == 500 && sums[3] == 2000 && shared.use_count() == 1);
}
