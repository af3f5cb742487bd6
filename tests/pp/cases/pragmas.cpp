// flags: -fopenmp
#define N 4
#define PRAGMA(x) _Pragma(#x)
#define id(x) x
#define twice(x) x x
#pragma unroll N
#pragma omp parallel num_threads(N)
#pragma message N
#pragma
#pragma clang force_cuda_host_device end
a _Pragma("unknown \"text\" \\ N") b PRAGMA(omp for schedule(static, N)) c id(_Pragma("inner") d) twice(_Pragma("again"))
_Pragma(L"wide") _Pragma
(
"spread"
)
#pragma push_macro("N")
#undef N
#pragma push_macro("N")
#define N 5
N
#pragma pop_macro("N")
N _Pragma("pop_macro(\"N\")") N
#pragma pop_macro("N")
N
#pragma GCC poison never_used
#ident "version"
