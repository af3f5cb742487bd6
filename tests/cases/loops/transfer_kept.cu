// about: host code cannot keep a reference to a device variable, which no copy would follow
// expect: rejected
// hdpp: --transfer
__device__ int cells[4], other;
int *leak() { return cells; }  // error
void fill(int *out) {
  const void *symbol = cells;
  int &alias = cells[1];  // error
  for (int &cell : cells) cell = 1;  // error
  out[0] = cells[other];  // error
  cells[0] = cells[1] + other + alias + (symbol != nullptr);
}
