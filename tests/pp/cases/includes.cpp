// flags: -Iinclude/first -isystem include/second -Iinclude/second -include include/forced.h -imacros include/macros.h -DFLAG -DPAIR(a,b)=a+b -DGONE=1 -UGONE
#include <layered.h>
#include "include/once.h"
#include "include/../include/once.h"
#define QUOTED "include/guarded.h"
#define ANGLED(name) <name.h>
#include QUOTED
#include QUOTED
#undef GUARDED
#include QUOTED
#include "include/not_guarded.h"
#include "include/not_guarded.h"
#include ANGLED(layered)
FLAG PAIR(1, 2) GONE FROM_MACROS FROM_SYSTEM
#define SPACED(name) <../first/ name.h>
#include SPACED(layered)
