#if 1 +
#elif 2 / (1 - 1)
#elif 1.5
#elif defined
#else
#else
#endif
#endif
#frobnicate
#line x
#include
#warning it's only a warning
#error "stop" here
#ifdef OPEN
/* never closed
