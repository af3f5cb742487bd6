// flags: -std=gnu++20
#define nothing
#define xstr(...) #__VA_ARGS__
#define gnu(format, ...) f(format, ## __VA_ARGS__)
#define named(format, rest...) f(format , ##rest) g(rest)
#define only(...) f(0, ##__VA_ARGS__)
gnu(a) gnu(a,) gnu(a, b, c) gnu(a, nothing) gnu(a, gnu(b)) named(a) named(a, b, c) only() only(1) only(,)
#define opt(a, ...) f(a __VA_OPT__(,) __VA_ARGS__)
#define nested(...) __VA_OPT__((x, (__VA_ARGS__)))
#define left(a, ...) a ## __VA_OPT__(b c) ## d
#define inner(a, b, ...) __VA_OPT__(a ## b,) end
#define marks(a, ...) __VA_OPT__(x a ## a) ## y
#define quoted(a, ...) #__VA_OPT__(a ## a a  __VA_ARGS__)
#define empty(...) [__VA_OPT__()/**/__VA_OPT__()]
opt(1) opt(1,) opt(1, nothing) opt(1, 2, 3) nested() nested(1, 2) left(a) left(a, 1) left(, 1) inner(a, b) inner(a, b, c)
marks(, 1) marks(z, 1) quoted(, 0) quoted(p) quoted(p, q r) empty() empty(1)
#define count(...) pick(__VA_ARGS__ __VA_OPT__(,) 3, 2, 1, 0)
#define pick(a, b, c, n, ...) n
count() count(x) count(x, (y, z))

#define glued(x, ...) call(x ## , ## __VA_ARGS__)
glued(a) glued() glued(, b)
