// about: the rows that an initializer leaves out get their elements' default, of which nvcc gives them zeros
// expect: same
#include <initializer_list>
#pragma clang force_cuda_host_device begin
struct Cell { unsigned value = 7; };
struct Board { unsigned turn; Cell cells[3][2]; };
struct Named {
  Cell braces[3][2], parentheses[3][2];
  Named(unsigned) : braces{}, parentheses() {}
};
constexpr Cell table[3][2] = {};
inline unsigned long long compute(unsigned seed) {
  const unsigned row = 2 - seed % 2, column = seed / 2 % 2;
  Cell plain[3][2], empty[3][2]{}, some[4][2] = {{{1}, {2}}, }, cube[2][3][2] = {{}};
  static Cell kept[3][2];
  Board board{seed};
  Named named(seed);
  unsigned long long hash = 0;
  for (const Cell *cell : {plain[row], empty[row], some[row + 1], cube[0][row], cube[1][row], kept[row], board.cells[row],
                           named.braces[row], named.parentheses[row]})
    hash = hash * 11 + cell[column].value;
  return hash + table[row][column].value + Board{}.cells[row][column].value;
}
#pragma clang force_cuda_host_device end
#include "probe.h"
