// How the device and the host share memory. `SOFTGPU_PLATFORM` picks one of the four kinds that real ones come in.
#pragma once
#include <map>

#include "machine.h"

enum Platform {
  EXCLUSIVE,  // The host may not touch managed memory while a kernel is under way.
  SEPARATE,   // Kernels reach only CUDA's allocations and what is registered.
  HMM,        // They reach all memory, but do no atomics on a file's pages.
  ATS,
};
Platform platform();

extern std::map<u64, u64> host_ranges;  // what cudaHostRegister has mapped: start and end
bool is_registered(u64 address);
bool is_partly_registered(u64 start, u64 size);
// Whether all these pages exist, and may be written if `writes`.
bool is_mapped(u64 start, u64 size, bool writes);

// Managed memory is a file's, so that it can be taken away. A child process does not get it.
void map_managed_memory();
void let_host_touch_managed_memory(bool may);
void lose_managed_memory(u64 start, u64 size);
void end_managed_memory();
void forget_mappings();
