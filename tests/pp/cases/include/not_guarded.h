#ifndef HALF
#define HALF
then
#else
otherwise
#endif
