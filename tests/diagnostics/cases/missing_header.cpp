#include "absent.h"
#error not reached
