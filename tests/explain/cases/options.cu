// run: targets FILE --infer
// run: targets FILE --force 'opt*.cu'
// run: check FILE --infer
// run: check FILE
int elsewhere(int);
int leaf(int x) { return x + 1; }
int middle(int x) { return leaf(x); }  // explain --infer
int unreached(int x) { return elsewhere(x); }
#pragma clang attribute push(__attribute__((device)), apply_to = function)
int pushed(int x) { return x; }
#pragma clang attribute pop
__global__ void kernel(int *p) { *p = middle(pushed(*p)); }
