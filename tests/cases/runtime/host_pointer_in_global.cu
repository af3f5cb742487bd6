// about: a global that points to the host's heap stops the program by name
// expect: stops
// hdpp: --infer
// prints: `weights`
#include "program.h"
int *weights;
int main() {
  weights = new int[4]{1, 2, 3, 4};
  int *out = reachable<int>(4);
  on_device(4, [=](int i) { out[i] = weights[i]; });
}
