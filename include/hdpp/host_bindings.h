// Gives a unit's device code the host's addresses, and its indirect calls the way back.
//
// Invariant: a pointer in memory to a function, a virtual table, type information or a string literal is the host's,
// whichever side has stored it. Only an indirect call sees the device's address of a function.
#pragma once
#include <vector>

#include "host_platform.h"
#include "host_units.h"

namespace __hdpp::bindings {

using namespace platform;
using units::Unit;

// The table that hdpp adds to the PTX: this, the entries, and the patches.
struct Heading { size entries, patches, hosts, allocates; };
struct Entry {
  size key, device;
  // Zero for a function, and for type information, which has no address on the device.
  size bytes;
  // The program may have read the device's address from a variable before that was patched.
  size is_in_variable;
};
// A pointer in the initializer of a device variable.
struct Patch { size place, entry, addend; };

inline void copy(const void *to, const void *from, size bytes, cudaMemcpyKind kind) {
  const cudaError_t error = bytes ? cudaMemcpy(const_cast<void *>(to), from, bytes, kind) : cudaSuccess;
  if (error != cudaSuccess) stop("the device's code cannot be bound to the host's: %s", cudaGetErrorString(error));
}
template <class T> std::vector<T> read(size address, size count) {
  std::vector<T> all(count);
  return copy(all.data(), (void *)address, count * sizeof(T), cudaMemcpyDeviceToHost), all;
}

// A unit on one device.
struct Module {
  Unit *unit;
  void *context = nullptr;
  size table = 0;
  Heading heading{};
  std::vector<Entry> entries;

  // It has no table if the device's linker has dropped it.
  explicit Module(Unit *unit) : unit(unit) {
    void *root = nullptr;
    if (cudaGetSymbolAddress(&root, unit->root) != cudaSuccess || cudaGetSymbolAddress(&context, unit->context) != cudaSuccess) return;
    heading = read<Heading>(table = read<size>(size(root), 1)[0], 1)[0];
    entries = read<Entry>(table + sizeof heading, heading.entries);
    unit->allocates |= heading.allocates;
  }

  size position(const Entry &entry) const {
    const auto precedes = [](const units::Symbol &symbol, size key) { return symbol.key < key; };
    return size(std::lower_bound(unit->symbols, unit->symbols + unit->count, entry.key, precedes) - unit->symbols);
  }

  // Constants that the host lacks are copied to the heap, once the pointers in them are the host's.
  void give_addresses() const {
    std::vector<size> hosts;
    std::vector<const Entry *> copied;
    for (const Entry &entry : entries) {
      void *&twin = unit->twins[position(entry)];
      const void *const substitute = unit->symbols[position(entry)].substitute;
      if (!twin && entry.bytes) twin = new size[entry.bytes / 8 + 1], copied.push_back(&entry);
      if (!twin) twin = entry.device ? const_cast<void *>(substitute) : new const void *[2]{nullptr, substitute};
      hosts.push_back(size(twin));
    }
    copy((void *)heading.hosts, hosts.data(), hosts.size() * sizeof(size), cudaMemcpyHostToDevice);
    for (const Patch &patch : read<Patch>(table + sizeof heading + entries.size() * sizeof(Entry), heading.patches)) {
      const size value = hosts[patch.entry] + patch.addend;
      if (read<size>(patch.place, 1)[0] == entries[patch.entry].device + patch.addend) copy((void *)patch.place, &value, sizeof value, cudaMemcpyHostToDevice);
    }
    for (const Entry *entry : copied) copy(unit->twins[position(*entry)], (void *)entry->device, entry->bytes, cudaMemcpyDeviceToHost);
  }

  void add_functions(std::vector<Slot> &all) const {
    for (const Entry &entry : entries) {
      if (entry.bytes || !entry.device || unit->symbols[position(entry)].is_unfit) continue;
      all.push_back({size(unit->twins[position(entry)]), entry.device});
      if (entry.is_in_variable) all.push_back({entry.device, entry.device});
    }
  }
};

inline bool place(const std::vector<Slot> &functions, std::vector<Slot> &slots, const Context &context) {
  return std::all_of(functions.begin(), functions.end(), [&](Slot function) {
    Slot *const first = &slots[slot_of(function.host, context.multiplier, context.shift)];
    Slot *const own = std::find_if(first, first + Probes, [&](Slot slot) { return !slot.host || slot.host == function.host; });
    if (own != first + Probes && !own->host) *own = function;
    return own != first + Probes;
  });
}

// The table grows until each function is within a few slots of its own.
inline void add_slots(const std::vector<Slot> &functions, Context &context) {
  context.multiplier = 0x9e3779b97f4a7c15;
  for (size attempt = 0;; attempt++, context.multiplier = context.multiplier * 6364136223846793005 | 1) {
    const size bits = size(66 - __builtin_clzl(functions.size() | 1)) + attempt / 4;
    std::vector<Slot> slots((size(1) << bits) + Probes);
    context.shift = 64 - bits;
    if (!place(functions, slots, context)) continue;
    const cudaError_t error = cudaMalloc((void **)&context.slots, slots.size() * sizeof(Slot));
    if (error != cudaSuccess) stop("the device has no room for the table of functions: %s", cudaGetErrorString(error));
    return copy(context.slots, slots.data(), slots.size() * sizeof(Slot), cudaMemcpyHostToDevice);
  }
}

// Binds the unit, and those of its device link.
inline void bind(Unit *unit, Unit *all, int device, Context context) {
  std::vector<Module> modules;
  std::vector<Slot> functions;
  for (Unit *other = all; other; other = other->next) {
    if (other != unit && (!unit->link || other->link != unit->link)) continue;
    const Module module(other);
    other->is_bound |= size(1) << device;
    if (module.table) module.give_addresses(), module.add_functions(functions), modules.push_back(module);
  }
  add_slots(functions, context);
  for (const Module &module : modules) copy(module.context, &context, sizeof context, cudaMemcpyHostToDevice);
  // A copy to the device may return before it is done, and the kernel may run in any stream.
  cudaDeviceSynchronize();
}

} // namespace __hdpp::bindings
