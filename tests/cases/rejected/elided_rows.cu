// about: rows that nvcc would zero, and that cannot be written out since their braces are elided
// expect: rejected
#pragma clang force_cuda_host_device begin
struct Cell { unsigned value = 7; };
struct Board { Cell cells[3][2]; };
inline unsigned long long compute(unsigned seed) {
  Board board = {Cell{seed}};  // error
  return board.cells[seed % 3][1].value;
}
#pragma clang force_cuda_host_device end
#include "probe.h"
