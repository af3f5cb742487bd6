#define ZERO 0
#define HAS(x) defined(x)
#define OPEN (
#if -1 < 0u || !(-1 < 0) || (0 ? 1u : -1) < 0 || 0xffffffffffffffff < 0 || -1 >> 1 != -1 || 1 << 63 > 0
wrong_signedness
#endif
#if 7 / -2 == -3 && 7 % -2 == 1 && (2, 3) == 3 && 1 + 2 * 3 == 7 && (1 ? 0 ? 5 : 6 : 7) == 6 && (8 >> -1) == 16
arithmetic
#endif
#if ZERO && 1 / ZERO || 1 || 1 % 0 || (1 ? 2 : 1 / 0)
short_circuit
#endif
#if 'a' == 97 && '\377' < 0 && L'\xff' == 255 && u'\u00e9' == 0xe9 && U'é' == 0xe9 && 'ab' == 0x6162 && '\n' == 10 && '\0' == 0
characters
#endif
#if 0b101 == 5 && 017 == 15 && 1'000uLL == 1000 && 0X1f == 31 && true && not false and compl 0 && unknown == 0
literals
#endif
#if defined ZERO && defined(OPEN) && !defined NOPE && HAS(NOPE) == 0 && OPEN 1)
definedness
#endif
#if 1
first
#elif 1 / 0
#else
#garbage 'here
#endif
#if 0
/*
#endif
*/ "/*" R"(
#else
)" 1'2 /* ' */
#  if 1
#  else
#  endif
#elifdef ZERO
elifdef
%:else
digraph
%:endif
#if __has_include(<stdio.h>) && !__has_include("no/such.h") && defined __has_include && __has_include(__FILE__)
has_include
#endif
#define HEADER <stddef.h>
#define BUILTIN __builtin_expect
#if __has_include(HEADER) && __has_builtin(BUILTIN) && !__has_builtin(__builtin_no_such) && __has_attribute(__noinline__)
has_builtin __has_cpp_attribute(nodiscard) __has_cpp_attribute(gnu::unused) __has_attribute(no_such)
#endif
