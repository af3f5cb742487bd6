// about: a write to a copy that hdpp cannot foresee stops the program, by name
// expect: stops
// prints: 'has written `hits`' hidden_write_stops.cu:9
#include "program.h"
struct Handle { int *target; };
int main() {
  int hits = 0;
#pragma hdpp kernel for
  for (int i = 0; i < 4; i++) {
    Handle handle{&hits};
    *handle.target = 1;
  }
}
