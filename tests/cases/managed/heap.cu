// about: either side grows and frees the other's blocks, of any size and alignment, and freed memory is used again
// expect: runs
// hdpp: --managed --device-heap 8M
#include <cstring>
#include <vector>

#include "program.h"
struct alignas(256) Line { int number; };
size_t size_for(int i, int round) { return 1 + (i * 7919u + round * 104729u) % (i % 8 ? 300 : 9000); }
char *regrown(char *block, int i, int round) {
  const size_t old = size_for(i, round), size = size_for(i, round + 1);
  block = (char *)realloc(block, size);
  for (size_t at = 0; at < old && at < size; at++) if (block[at] != char(i)) abort();
  return (char *)memset(block, i, size);
}
int main() {
  std::vector<char *> blocks(128);
  std::vector<Line *> lines(128);
  for (int i = 0; i < 128; i++) blocks[i] = (char *)memset(malloc(size_for(i, 0)), i, size_for(i, 0)), lines[i] = new Line{i};
  for (int round = 0; round < 12; round += 2) {
#pragma hdpp kernel for
    for (int i = 0; i < 128; i++) {
      blocks[i] = regrown(blocks[i], i, round);
      Line *const next = new Line{lines[i]->number + 1};
      delete lines[i];
      lines[i] = next;
      for (int again = 0; again < 20; again++) { char *volatile scratch = new char[10000]; delete[] scratch; }
    }
    for (int i = 0; i < 128; i++) blocks[i] = regrown(blocks[i], i, round + 1);
  }
  for (int i = 0; i < 128; i++) {
    CHECK(lines[i]->number == i + 6 && size_t(lines[i]) % 256 == 0);
    delete lines[i];
    free(blocks[i]);
  }
}
