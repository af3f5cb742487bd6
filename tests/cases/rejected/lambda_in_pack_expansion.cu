// about: g++ gives each element of a pack expansion the first one's local classes, so a launched lambda cannot stand there
// expect: rejected
// says: "pack expansion"
#include "program.h"
template <int Digit> void one(int *cell) { on_device(1, [=](int) { *cell += Digit; }); }
template <int... Digits> void digits(int *cell) {
  (one<Digits>(cell), ...);
  (on_device(1, [=](int) { *cell += Digits; }), ...);  // error
}
int main() { digits<1, 2>(reachable<int>(1)); }
