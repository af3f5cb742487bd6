#define
#define defined 1
#define twice(a, a)
#define open(a b)
#define quote(a) #b
#define edge ## x
#define option(...) __VA_OPT__(x
#define SAME 1 + 1
#define SAME 1  +  1
#define SAME 2
#undef SAME too
