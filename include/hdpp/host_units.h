// What a unit's stub tells the runtime of `--managed`, and what it calls there. The stub has no other header.
namespace __hdpp { namespace units {

typedef decltype(sizeof 0) size;

// A function or a constant that device code takes the address of, or that it keeps for the host's objects.
struct Symbol {
  size key;
  // What stands for it if the host lacks it: a function that stops the program, or the name of a type.
  const void *substitute;
  // The device has no sound code for it.
  bool is_unfit;
};

struct Unit {
  // The shadows of the two variables in `device_sharing.h`.
  const void *root, *context;
  // By ascending key, and the host's address of each, or null.
  const Symbol *symbols;
  void **twins;
  size count;
  // Units with one device link call each other's functions. It is null for a unit that has its own.
  const void *link;
  // The size of a loan, if an option gives it.
  size heap;
  bool allocates;
  Unit *next;
  // A bit for each device.
  size is_bound;
};

extern "C" {
void __hdpp_managed_add(Unit *);
void __hdpp_managed_before(int device, bool is_new, size heap);
// The launch has ended, with this error.
void __hdpp_managed_after(int error);
// Whether kernels may follow it.
bool __hdpp_managed_covers(const void *);
bool __hdpp_managed_survives_reset();
__attribute__((noreturn)) void __hdpp_managed_lacks(const char *function);
}

} }
