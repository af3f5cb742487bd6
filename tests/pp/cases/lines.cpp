#define here __LINE__
#define id(x) x
#define with(x) x __LINE__
here id(
  here
  __LINE__) with(
  1
) __INCLUDE_LEVEL__ __FILE_NAME__ __BASE_FILE__ __DATE__ __TIME__
/* two
lines */ __LINE__
#line 100
__LINE__
#define N 200
#define NAME "a \"b\"\\c.h"
#line N NAME
__LINE__ __FILE__
# 7 "marked.h" 3
__LINE__ __FILE__
#
# /* null */
id(#) define not_a_directive
