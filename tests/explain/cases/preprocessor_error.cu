#include "missing.h"
int f(), x = f();  // explain
// run: calls FILE
// run: targets FILE
// run: graph FILE
