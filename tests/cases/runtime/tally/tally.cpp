#include "tally.h"
void grow() { registry().size += 10; }
