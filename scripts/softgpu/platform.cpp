#include "platform.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

std::map<u64, u64> host_ranges;

namespace {
struct Mapping { u64 start, end; bool is_readable, is_writable, is_file; };
std::vector<Mapping> known;
int managed_file;

const std::vector<Mapping> &mappings() {
  if (!known.empty()) return known;
  FILE *list = fopen("/proc/self/maps", "r");
  char rights[8];
  for (u64 start, end, inode; fscanf(list, "%lx-%lx %4s %*s %*s %lu%*[^\n]", &start, &end, rights, &inode) == 4;)
    known.push_back({start, end, rights[0] == 'r', rights[1] == 'w', inode != 0});
  fclose(list);
  return known;
}

const Mapping *mapping_at(u64 address) {
  auto found = std::ranges::upper_bound(mappings(), address, {}, &Mapping::end);
  return found != known.end() && found->start <= address ? &*found : nullptr;
}
}  // namespace

void forget_mappings() { known.clear(); }

Platform platform() {
  static const Platform chosen = [] {
    const char *name = getenv("SOFTGPU_PLATFORM") ?: "separate", *names[] = {"exclusive", "separate", "hmm", "ats"};
    for (int kind = 0; kind < 4; kind++) if (!strcmp(name, names[kind])) return Platform(kind);
    gpu_not_modelled("this SOFTGPU_PLATFORM");
  }();
  return chosen;
}

bool is_registered(u64 address) {
  auto after = host_ranges.upper_bound(address);
  return after != host_ranges.begin() && address < (--after)->second;
}

bool is_partly_registered(u64 start, u64 size) {
  auto after = host_ranges.upper_bound(start);
  return is_registered(start) ? std::prev(after)->second < start + size : after != host_ranges.end() && after->first < start + size;
}

bool is_mapped(u64 start, u64 size, bool writes) {
  forget_mappings();
  for (u64 at = start; at < start + size; at = mapping_at(at)->end)
    if (const Mapping *own = mapping_at(at); !own || !own->is_readable || writes && !own->is_writable) return false;
  return true;
}

void gpu_check_registered(u64 address) {
  if (is_registered(address) || platform() >= HMM && (mapping_at(address) || is_mapped(address, 1, false))) return;
  gpu_fault(700, "access to memory that is not the device's", address);
}

void gpu_check_atomic(u64 address) {
  if (address >= STACKS && address < GLOBALS) gpu_fault(717, "atomic operation on local memory", address);
  if (address >= ARENA_END && platform() == HMM && !is_registered(address) && mapping_at(address)->is_file)
    gpu_fault(700, "atomic operation on a file's pages", address);
}

void map_managed_memory() {
  managed_file = memfd_create("managed", MFD_CLOEXEC);
  ftruncate(managed_file, PINNED - MANAGED);
  mmap((void *)MANAGED, PINNED - MANAGED, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, managed_file, 0);
  madvise((void *)MANAGED, PINNED - MANAGED, MADV_DONTFORK);
}

void let_host_touch_managed_memory(bool may) {
  if (platform() == EXCLUSIVE) mprotect((void *)MANAGED, PINNED - MANAGED, may ? PROT_READ | PROT_WRITE : PROT_NONE);
}

void lose_managed_memory(u64 start, u64 size) { fallocate(managed_file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, start - MANAGED, size); }

void end_managed_memory() { ftruncate(managed_file, 0); }
