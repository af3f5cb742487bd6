#pragma once
#include "guarded.h"
#define TEXT(...) #__VA_ARGS__ \
  __VA_OPT__(, JOIN(__VA_ARGS__))
#define JOIN(a, b) a##b <: :>
#define N 1
#pragma push_macro("N")
#undef N
#define N 2
#define OPEN _Pragma("clang force_cuda_host_device begin")
#pragma GCC poison banned
#pragma unroll N
#warning stored
#if __has_builtin(__builtin_expect) && !__has_include("absent.h")
int first = __COUNTER__ + N, größe;
#endif
#line 100 "renamed.h"
OPEN OPEN
#pragma clang force_cuda_host_device end
