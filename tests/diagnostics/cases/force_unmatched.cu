#include "closes_twice.h"
