// A kernel cannot ask the host for memory, so before each launch it is lent a large block. Afterwards the host takes back
// what is left of that, and all that the kernel has freed. Other threads may go on allocating meanwhile.
#pragma once
#include "host_malloc.h"

namespace __hdpp::heap {

class Lending {
  // They change the header after a block that they free, so a small block that the kernel never sees comes first.
  char *guard = nullptr;

public:
  void open(Loan &loan, size area, size bytes) {
    Arena &arena = arenas[area * ArenasPerArea];
    const Held held(arena.lock);
    const size whole = whole_for(bytes) + 2 * Smallest;
    // Room to spare lets the next loan fit there too.
    if (!arena.find(whole)) arena.grow(whole + whole / 4);
    if (!(guard = arena.take(whole))) return;
    char *const first = arena.split(guard, Smallest);
    loan.cursor = size(first), loan.limit = loan.cursor + whole_of(first) - Smallest, loan.arena = arena.tag();
  }

  bool is_open() const { return guard; }

  // A kernel that has failed may have left its blocks and its stacks of them in any state, so those are lost.
  void close(Loan &loan, bool has_failed) {
    if (guard) {
      Arena &arena = arena_of(guard);
      const Held held(arena.lock);
      char *const rest = (char *)(loan.cursor > loan.limit ? loan.used : loan.cursor);
      header(rest) = (loan.limit + Smallest - size(rest)) | loan.arena;
      arena.put(rest);
      if (!has_failed) arena.put(guard);
      guard = nullptr, loan.cursor = loan.limit = 0;
    }
    if (!loan.has_freed || has_failed) return;
    for (auto &shard : loan.freed)
      for (size &top : shard) {
        for (Free *block = (Free *)((top & TopMask) * 16), *next; block; block = next) next = block->next, deallocate(block);
        top = 0;
      }
    loan.has_freed = 0;
  }
};

} // namespace __hdpp::heap
