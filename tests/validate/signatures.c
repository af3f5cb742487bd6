/* Compiles only if each function and constant of the shim is as the toolkit's cuda.h has it. */
#include <cuda.h>

#include "driver.h"

#define SPELLED(name) #name
#define FUNCTION(name, symbol, parameters) \
  _Static_assert(__builtin_types_compatible_p(__typeof__(name), unsigned parameters), "the type of " #name); \
  _Static_assert(__builtin_strcmp(SPELLED(name), #symbol) == 0, "the symbol of " #name);
#define CONSTANT(name, value) _Static_assert(name == value, "the value of " #name);

HDPP_DRIVER_FUNCTIONS(FUNCTION)
HDPP_DRIVER_CONSTANTS(CONSTANT)
