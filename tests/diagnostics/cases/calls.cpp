#define cat(a, b) a ## b
#define outer(x) cat(x, +)
outer(name)
cat(1)
_Pragma(1)
#pragma GCC poison banned
banned
cat(1,
