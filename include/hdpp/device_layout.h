// What the host and the device both know of the heap that they share under `--managed`.
//
// A block is the address that `malloc` gives. The word before it holds its whole size, which counts that word.
namespace __hdpp { namespace layout {

typedef decltype(sizeof 0) size;

enum : size { IsFree = 1, FollowsFree = 2, SizeMask = 0x00fffffffffffff0, ArenaShift = 56 };
enum : size { Smallest = 32, Largest = size(1) << 46, Classes = 368, Shards = 16 };

HDPP_HD inline size &header(void *block) { return static_cast<size *>(block)[-1]; }
HDPP_HD inline size whole_of(void *block) { return header(block) & SizeMask; }
HDPP_HD inline size whole_for(size bytes) { return bytes <= Smallest - 8 ? Smallest : (bytes + 23) & ~size(15); }

// Below 1 KiB each size is a class. Above, there are eight to a power of two.
HDPP_HD inline size class_below(size whole) {
  if (whole < 1024) return whole / 16;
  const size power = 63 - __builtin_clzll(whole);
  return 64 + 8 * (power - 10) + (whole >> (power - 3) & 7);
}
HDPP_HD inline size size_of_class(size number) { return number < 64 ? 16 * number : (8 + number % 8) << (number / 8 - 1); }
HDPP_HD inline size class_above(size whole) { return class_below(whole) + (size_of_class(class_below(whole)) < whole); }

// The part of the heap that a running kernel owns. The host touches it only between launches.
struct Loan {
  // The next new block, and the last address at which one may end. Past that, `used` is where `cursor` was.
  size cursor, limit, used;
  // The bits of a new block's header that name its arena.
  size arena;
  size has_freed;
  // Stacks of freed blocks. A top is a block's address over 16, under a count of changes.
  size freed[Shards][Classes];
};
enum : size { TopMask = (size(1) << 44) - 1 };

// A function has its slot, or one of the next few, by the address that the host knows it by.
struct Slot { size host, device; };
enum : size { Probes = 4 };
HDPP_HD inline size slot_of(size host, size multiplier, size shift) { return host * multiplier >> shift; }

// Each unit has one on each device. hdpp's search in the PTX goes by the offsets of its members.
struct Context {
  Loan *loan;
  const Slot *slots;
  size multiplier, shift;
  // Where a kernel leaves the address of a function that it lacks, or 1 for a null one.
  size *missing;
  // The virtual tables of the type information for a class with one plain base, and with other bases.
  const void *one_base, *many_bases;
};

} }
