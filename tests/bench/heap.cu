// A mix of allocations. It prints its seconds and its peak memory in KiB. The argument is the number of threads.
#include <sys/resource.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <random>
#include <string>
#include <thread>
#include <vector>

// A program with no kernel would not ask for managed memory.
__global__ void idle() {}

std::mutex passing;
std::vector<void *> passed;

void work(unsigned seed) {
  std::minstd_rand chance(seed);
  // Most blocks are small, and some are freed by another thread.
  std::vector<void *> slots(100000), outgoing;
  for (int step = 0; step < 3000000; step++) {
    void *&slot = slots[chance() % (step % 2 ? 500 : slots.size())];
    const size_t bytes = 1 + chance() % (step % 1024 == 0 ? 200000 : step % 32 == 0 ? 4000 : 200);
    if (step % 16 == 1) slot = realloc(slot, bytes);
    else step % 16 == 2 ? outgoing.push_back(slot) : free(slot), slot = step % 16 == 3 ? calloc(1, bytes) : malloc(bytes);
    memset(slot, 1, bytes);
    if (outgoing.size() < 1000) continue;
    passing.lock(), outgoing.swap(passed), passing.unlock();
    for (void *block : outgoing) free(block);
    outgoing.clear();
  }
  for (int round = 0; round < 3; round++) {
    std::map<unsigned, std::string> names;
    std::vector<std::vector<int>> rows(3000);
    std::vector<double> grown;
    for (int step = 0; step < 100000; step++) names[chance()] = std::string(chance() % 60, 'x');
    for (int step = 0; step < 2000000; step++) rows[chance() % rows.size()].push_back(step), grown.push_back(step);
  }
  for (void *block : slots) free(block);
}

int main(int, char **arguments) {
  const auto start = std::chrono::steady_clock::now();
  std::vector<std::thread> others;
  for (int number = 1; number < atoi(arguments[1]); number++) others.emplace_back(work, number + 1);
  work(1);
  for (std::thread &other : others) other.join();
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("%f %ld\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(), usage.ru_maxrss);
}
