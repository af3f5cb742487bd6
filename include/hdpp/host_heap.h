// The heap of a program that is built with `--managed`. It never calls CUDA, which calls it.
//
// Blocks lie end to end. A free one is in the list of its class, ends in its size, and is merged with free neighbours.
// An *arena* is a set of such lists with a lock, and takes segments from an *area*: the plain one, or the managed one.
//
// Invariant: no two free blocks touch, and no block crosses a segment's end, where a fence stands. So what is registered
// with CUDA never ends within a block.
#pragma once
#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>

#include "device_layout.h"

namespace __hdpp::heap {

using namespace layout;

// No system has larger pages.
constexpr size Granule = 64 << 10;
constexpr size ArenasPerArea = 8, Fence = 16;

constexpr size round_up(size value, size to) { return (value + to - 1) / to * to; }

struct Lock {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  void lock() { pthread_mutex_lock(&mutex); }
  void unlock() { pthread_mutex_unlock(&mutex); }
};
struct Held {
  Lock &lock;
  explicit Held(Lock &lock) : lock(lock) { lock.lock(); }
  ~Held() { lock.unlock(); }
};

struct Area {
  Lock lock;
  char *base = nullptr;
  size bytes = 0;
  // How much the arenas have, and how much of that is CUDA's to see, which keeps its pages and its fences.
  size top = 0, sealed = 0;

  bool holds(const void *address) const { return size(address) - size(base) < bytes; }

  void reserve_addresses() {
    for (size wanted = size(1) << 40; !base && wanted >= 16 << 20; wanted /= 2) {
      void *const start = mmap(nullptr, wanted + Granule, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (start != MAP_FAILED) base = (char *)round_up(size(start), Granule), bytes = wanted;
    }
  }
};
enum { Plain, Managed };
inline Area areas[2];
inline std::atomic<size> preferred_area{Plain};

inline bool owns(const void *block) { return areas[Plain].holds(block) || areas[Managed].holds(block); }

struct Free { Free *next, *previous; };
inline size &footer(char *next_block) { return reinterpret_cast<size *>(next_block)[-2]; }

struct Arena;
inline size number_of(const Arena *);

struct alignas(64) Arena {
  Lock lock;
  Free *lists[Classes] = {};
  size filled[Classes / 64 + 1] = {};
  size total = 0;
  char *end = nullptr;

  size tag() const { return number_of(this) << ArenaShift; }

  void link(char *block, size whole) {
    const size number = class_below(whole);
    Free *const own = reinterpret_cast<Free *>(block), *const next = lists[number];
    header(block) = whole | IsFree | tag(), footer(block + whole) = whole;
    *own = {next, nullptr}, lists[number] = own;
    next ? void(next->previous = own) : void(filled[number / 64] |= size(1) << number % 64);
  }

  void unlink(char *block) {
    const Free own = *reinterpret_cast<Free *>(block);
    if (own.next) own.next->previous = own.previous;
    if (own.previous) return void(own.previous->next = own.next);
    const size number = class_below(whole_of(block));
    if (!(lists[number] = own.next)) filled[number / 64] &= ~(size(1) << number % 64);
  }

  void put(char *block) {
    size whole = whole_of(block);
    char *const next = block + whole;
    if (header(next) & IsFree) unlink(next), whole += whole_of(next);
    else header(next) |= FollowsFree;
    if (header(block) & FollowsFree) whole += footer(block), block -= footer(block), unlink(block);
    link(block, whole);
  }

  // A few of its own class are tried, and any of a higher one fits.
  char *find(size whole) const {
    const size number = class_below(whole);
    int tries = 4;
    for (Free *own = lists[number]; own && tries--; own = own->next)
      if (whole_of(own) >= whole) return reinterpret_cast<char *>(own);
    for (size word = (number + 1) / 64, skipped = (number + 1) % 64; word <= Classes / 64; word++, skipped = 0)
      if (const size bits = filled[word] >> skipped) return reinterpret_cast<char *>(lists[64 * word + skipped + __builtin_ctzl(bits)]);
    return nullptr;
  }

  // Takes the first bytes of a free block.
  void use(char *block, size whole) {
    const size rest = whole_of(block) - whole;
    unlink(block);
    header(block) = (rest < Smallest ? whole + rest : whole) | tag();
    rest < Smallest ? void(header(block + whole + rest) &= ~size(FollowsFree)) : link(block + whole, rest);
  }

  // Makes two of a block that is in use, and gives the second.
  char *split(char *block, size first) {
    const size rest = whole_of(block) - first;
    header(block) -= rest, header(block + first) = rest | tag();
    return block + first;
  }

  void shrink(char *block, size whole) { if (whole_of(block) - whole >= Smallest) put(split(block, whole)); }

  // Gives a free block of that size. The last segment grows if it can.
  char *grow(size whole) {
    Area &area = areas[number_of(this) / ArenasPerArea];
    const Held held(area.lock);
    if (&area == &areas[Plain]) area.reserve_addresses();
    char *const start = area.base + area.top;
    const bool extends = end == start && area.top > area.sealed;
    const size tail = extends && header(end) & FollowsFree ? footer(end) : 0, needed = whole + Fence - std::min(tail, whole);
    const size bytes = std::min(round_up(std::max({needed, total / 8, 4 * Granule}), Granule), area.bytes - area.top);
    if (bytes < needed || (&area == &areas[Plain] && mprotect(start, bytes, PROT_READ | PROT_WRITE))) return nullptr;
    char *const block = extends ? start : start + Fence;
    area.top += bytes, total += bytes, end = start + bytes;
    header(block) = size(end - block) | (tail ? size(FollowsFree) : 0) | tag(), header(end) = Fence | tag();
    put(block);
    return block - tail;
  }

  char *take(size whole) {
    char *block = find(whole);
    if (block || (block = grow(whole))) use(block, whole);
    return block;
  }

  char *take(size whole, size alignment) {
    char *block = take(whole + alignment + Smallest);
    if (block && size(block) % alignment) {
      char *const front = block;
      block = split(front, round_up(size(front) + Smallest, alignment) - size(front)), put(front);
    }
    if (block) shrink(block, whole);
    return block;
  }

  bool resize(char *block, size whole) {
    const size old = whole_of(block);
    char *const next = block + old;
    if (whole > old && (!(header(next) & IsFree) || old + whole_of(next) < whole)) return false;
    if (whole > old) use(next, std::max(whole - old, size(Smallest))), header(block) += whole_of(next);
    return shrink(block, whole), true;
  }
};
inline Arena arenas[2 * ArenasPerArea];
inline size number_of(const Arena *arena) { return size(arena - arenas); }
inline Arena &arena_of(void *block) { return arenas[header(block) >> ArenaShift]; }

// Gives the system the whole pages among these bytes, which then are zeros. It does not if CUDA knows them.
inline bool discard(char *start, size bytes) {
  Area &area = areas[Plain];
  const Held held(area.lock);
  const size first = round_up(size(start), Granule), last = (size(start) + bytes) / Granule * Granule;
  return area.holds(start) && start >= area.base + area.sealed && first < last && !madvise((void *)first, last - first, MADV_DONTNEED);
}

// A large block loses its pages, unless one of its size has before: then the program is likely to want it again.
inline void release(char *block) {
  static std::atomic<size> large{4 * Granule};
  const size whole = whole_of(block);
  if (whole >= large.load(std::memory_order_relaxed) && discard(block, whole - 8))
    large.store(std::min(whole + 1, size(32) << 20), std::memory_order_relaxed);
  Arena &arena = arena_of(block);
  const Held held(arena.lock);
  arena.put(block);
}

// The plain area takes what the managed one has no room for.
inline char *take(size arena, size whole, size alignment) {
  for (size area = preferred_area.load(std::memory_order_acquire) + 1; area--;) {
    Arena &own = arenas[area * ArenasPerArea + arena];
    const Held held(own.lock);
    if (char *const block = alignment > 16 ? own.take(whole, alignment) : own.take(whole)) return block;
  }
  return nullptr;
}

} // namespace __hdpp::heap
