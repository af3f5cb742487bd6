// about: `exit` in a critical section ends the program, though other threads wait for it
// expect: stops
// hdpp: --managed --offload-openmp
// prints: "bad cell"
#include "program.h"
int main() {
#pragma omp parallel for
  for (int i = 0; i < 64; i++) {
#pragma omp critical
    if (i % 8 == 3) printf("bad cell %d\n", i), exit(3);
  }
}
