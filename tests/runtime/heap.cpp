// The shared heap on the host, with seeded random requests: no block overlaps another, and the heap's invariant holds.
#define HDPP_HD
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#include <random>
#include <thread>
#include <vector>

#include "host_loans.h"

using namespace __hdpp::heap;
#define EXPECT(condition) ((condition) ? void() : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), abort()))

struct Block { unsigned char *start; size_t bytes; unsigned char fill; };

void check_contents(const Block &block, size_t bytes) {
  for (size_t at = 0; at < bytes; at += at < 64 || at + 600 > bytes ? 1 : 509) EXPECT(block.start[at] == block.fill);
}

void churn(unsigned seed) {
  std::minstd_rand chance(seed);
  std::vector<Block> blocks(2000);
  for (int step = 0; step < 100000; step++) {
    Block &block = blocks[chance() % blocks.size()];
    const size_t bytes = 1 + chance() % (step % 1000 == 0 ? 3000000 : step % 10 == 0 ? 20000 : 300), alignment = size_t(8) << chance() % 12;
    const int how = chance() % 4;
    check_contents(block, block.bytes);
    if (how) free(block.start);
    void *const start = how == 0 ? realloc(block.start, bytes) : how == 1 ? calloc(bytes, 1) : how == 2 ? malloc(bytes) : memalign(alignment, bytes);
    block.start = static_cast<unsigned char *>(start);
    EXPECT(owns(start) && size_t(start) % (how == 3 ? alignment : 16) == 0 && malloc_usable_size(start) >= bytes);
    if (how == 1) block.fill = 0;
    if (how < 2) check_contents(block, how ? bytes : std::min(bytes, block.bytes));
    memset(start, block.fill = 1 + chance() % 255, block.bytes = bytes);
  }
  for (const Block &block : blocks) check_contents(block, block.bytes), free(block.start);
}

// Gives the bytes in use.
size_t check_invariant() {
  const Area &area = areas[Plain];
  size_t used = 0, at = Fence;
  for (bool follows_free = false; at <= area.top; at += whole_of(area.base + at)) {
    const size_t word = header(area.base + at), whole = word & SizeMask;
    EXPECT(whole >= Fence && bool(word & FollowsFree) == follows_free && !(follows_free && word & IsFree));
    follows_free = word & IsFree;
    if (follows_free) EXPECT(footer(area.base + at + whole) == whole);
    else used += whole;
  }
  EXPECT(at == area.top + Fence);
  return used;
}

// It acts as a kernel would: it carves two blocks, and frees one of them and one of the host's.
void lend() {
  static Loan loan;
  Lending lending;
  void *const old = malloc(5000);
  lending.open(loan, Plain, 1 << 20);
  char *const kept = (char *)loan.cursor, *const dropped = kept + 2048;
  header(kept) = header(dropped) = 2048 | loan.arena, loan.cursor += 4096;
  *(void **)dropped = old, *(void **)old = nullptr, loan.freed[3][70] = size_t(dropped) / 16, loan.has_freed = 1;
  lending.close(loan, false);
  EXPECT(malloc_usable_size(kept) == 2040);
  free(kept);
}

int main() {
  for (size_t whole = Smallest; whole < 1 << 20; whole += 16)
    EXPECT(size_of_class(class_below(whole)) <= whole && whole <= size_of_class(class_above(whole)) && class_above(whole) - class_below(whole) <= 1);
  EXPECT(!malloc(size_t(1) << 60) && !calloc(size_t(1) << 40, size_t(1) << 40) && errno == ENOMEM);
  const size_t before = check_invariant();
  std::thread one(churn, 1), other(churn, 2);
  one.join(), other.join();
  const size_t after = check_invariant();
  EXPECT(after - before < 20000);
  lend();
  EXPECT(check_invariant() - after <= Fence);
}
