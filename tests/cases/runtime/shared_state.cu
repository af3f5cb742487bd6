// about: singletons, static members and pointers between globals are one object, from launch to launch
// expect: runs
// hdpp: --infer
#include <cerrno>

#include "program.h"
struct Registry {
  int entries[4], count = 0;
  static Registry &instance() {
    static Registry own;
    return own;
  }
};
template <class T> struct Scale {
  static inline T factor = 2;
};
int cells[4] = {1, 2, 3, 4}, *cursor = cells;
thread_local int visits = 10;
int visit() { return ++visits; }
int main() {
  int *out = reachable<int>(4);
  Registry::instance().entries[Registry::instance().count++] = 7;
  Scale<long>::factor = 5, cursor = cells + 1;
  on_device(1, [=](int) {
    Registry &own = Registry::instance();
    own.entries[own.count++] = own.entries[0] * Scale<long>::factor * Scale<int>::factor + *cursor++;
  });
  CHECK(Registry::instance().count == 2 && Registry::instance().entries[1] == 72 && cursor == cells + 2);
  cells[2] = 30;
  on_device(4, [=](int i) {
    errno = 0;
    for (int n = 0; n < i; n++) visit();
    strtol(i % 2 ? "99999999999999999999" : "1", nullptr, 10);
    out[i] = *cursor + visit() + 100 * (errno == ERANGE);
  });
  CHECK(out[0] == 41 && out[1] == 142 && out[2] == 43 && out[3] == 144);
}
