#include "library.h"
__global__ void kernel() { relay(1), relay(1.0); }
// run: explain library.h:4 --in FILE --side device
// run: explain library.h:5 --in FILE
// run: explain errors.cu:6 --in FILE
