// The runtime of `--managed`. hdpp compiles it on its own, optimised, and joins it to each unit's object.
#define HDPP_HD
#include <typeinfo>

#include "host_bindings.h"
#include "host_loans.h"
#include "host_names.h"
#include "host_ranges.h"

namespace __hdpp::managed {

using namespace platform;
using units::Unit;

// The loan of memory that costs nothing until it is touched, and the least one of memory that has to be pinned.
constexpr size AmpleLoan = 1 << 30, PinnedLoan = 64 << 20;

struct Program {
  ranges::Registry registry;
  Lending lending;
  Loan loan{};
  bool reaches_all[64] = {};
};
inline Program *program;
inline Unit *all_units;
inline size missing_function;
inline int (*program_main)(int, char **, char **);

inline int run_main(int count, char **arguments, char **environment) {
  start_main(all_units);
  program = new Program, program->registry.note_main_thread();
  const int status = program_main(count, arguments, environment);
  return end_main(), status;
}

struct Base {};
struct Other {};
struct WithOneBase : Base {};
struct WithBases : Base, Other {};
template <class T> const void *table_of_type() { return *reinterpret_cast<const void *const *>(&typeid(T)); }

inline void lend(int device, size given) {
  bool allocates = false;
  for (const Unit *unit = all_units; unit; unit = unit->next) allocates |= unit->allocates;
  for (const Unit *unit = all_units; unit && !given; unit = unit->next) given = unit->heap;
  Lending &lending = program->lending;
  if (allocates && has_managed_pages) lending.open(program->loan, Managed, given ? given : std::min(AmpleLoan, areas[Managed].bytes / 4));
  const size plain = program->reaches_all[device] ? AmpleLoan : std::max(PinnedLoan, areas[Plain].top / 8);
  if (allocates && !lending.is_open()) lending.open(program->loan, Plain, given ? given : plain);
}

} // namespace __hdpp::managed

using namespace __hdpp;
using namespace __hdpp::managed;

// CUDA may be called only while `main` runs, wherever that is defined.
HDPP_EXPORT int __libc_start_main(decltype(program_main) main, int count, char **arguments, void *init, void *fini, void *unload, void *stack) {
  program_main = main;
  return reinterpret_cast<decltype(&__libc_start_main)>(dlsym(RTLD_NEXT, "__libc_start_main"))(run_main, count, arguments, init, fini, unload, stack);
}

HDPP_EXPORT void exit(int status) noexcept {
  end_main();
  reinterpret_cast<void (*)(int)>(dlsym(RTLD_NEXT, "exit"))(status);
  __builtin_unreachable();
}

HDPP_EXPORT void __hdpp_managed_add(Unit *unit) { unit->next = all_units, all_units = unit; }

// Whether a kernel may be launched now. In a library that a foreign program has loaded, the launch says why not.
HDPP_EXPORT bool __hdpp_managed_may_launch() { return is_in_main || !program_main; }

HDPP_EXPORT void __hdpp_managed_before(int device, bool is_new, size heap) {
  void *volatile const probe = malloc(1);
  if (!program_main || !owns(probe)) stop("`%s` needs its own `malloc`, but the program is linked with another, or without it", "--managed");
  free(probe);
  if (!is_in_main) stop("with `%s`, a kernel cannot be launched before `main` or after it", "--managed");
  if (is_new) program->reaches_all[device] = reaches_all(device);
  for (Unit *unit = all_units; unit && is_new; unit = unit->next) unit->is_bound &= ~(size(1) << device);
  const Context context{&program->loan, nullptr, 0, 0, &missing_function, table_of_type<WithOneBase>(), table_of_type<WithBases>()};
  for (Unit *unit = all_units; unit; unit = unit->next)
    if (!(unit->is_bound >> device & 1)) bindings::bind(unit, all_units, device, context);
  launch_lock.lock();
  lend(device, heap);
  if (!program->reaches_all[device]) program->registry.before_launch(device, is_new);
}

HDPP_EXPORT void __hdpp_managed_after(int error) {
  program->lending.close(program->loan, error);
  program->registry.after_launch();
  launch_lock.unlock();
  if (!missing_function) return;
  if (missing_function == 1) stop("a kernel calls a %s pointer", "null");
  if (const char *const symbol = names::symbol_at((void *)missing_function))
    stop("a kernel calls `%s`, which cannot run on the device", names::readable(symbol));
  stop("a kernel calls the function at %p, which cannot run on the device", (void *)missing_function);
}

HDPP_EXPORT bool __hdpp_managed_covers(const void *address) {
  const Held held(launch_lock);
  return !program || program->registry.covers(address);
}

HDPP_EXPORT bool __hdpp_managed_survives_reset() { return !has_managed_pages; }

HDPP_EXPORT void __hdpp_managed_lacks(const char *function) { stop("the host calls `%s`, which only the device has", names::readable(function)); }
