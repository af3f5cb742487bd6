#define self self + 1
#define ping pong
#define pong ping
#define id(x) x
#define call(f) f(2)
#define twice(x) x x
#define open id(
#define tail(a) a * head
#define head(a) tail(a)
#define nothing
#define defer(f) f nothing
self ping pong id(self) id(id)(1) call(id) call(call) twice(twice(1))
open 3) tail(2)(9) defer(id)(4) id(defer(id)(5)) id
(6) id nothing (7)
#define object (1)
#define spaced (x) x
object spaced(2) id((a, b)) id() id(   )
#define plus +
+plus plus+ -id(-) id(.)id(.). id(a)b id(1)e id(<)id(<)= id(/)id(/) id(L)"s" id(:):
id(
#ifdef self
  inside
#else
  outside
#endif
#undef nothing
  nothing)
#define counted(a, b) b a b
counted(__COUNTER__, __COUNTER__) __COUNTER__
