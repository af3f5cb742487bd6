#include <initializer_list>

#include "holds.h"

struct A {}; struct B : A {}; struct C : B {};
enum Small : char { small }; enum Wide { wide = 1u << 31 };

Is<1> number(int); Is<2> number(unsigned); Is<3> number(double); Is<4> number(char);
Is<1> pointer(A *); Is<2> pointer(B *); Is<3> pointer(void *); Is<4> pointer(bool); Is<5> pointer(const B *);
Is<1> reference(int &); Is<2> reference(const int &); Is<3> reference(int &&);
Is<1> member(int B::*); Is<2> member(int C::*);
Is<1> list(std::initializer_list<long>); Is<2> list(int); Is<3> list(std::initializer_list<const char *>);
Is<1> array(const int (&)[2]); Is<2> array(const int (&)[3]);
Is<1> dots(...); struct FromInt { FromInt(int); }; Is<2> dots(FromInt);
struct Made { Made(void *); };
struct Two { explicit operator const Made() const; operator int() const; operator double(); explicit operator A() const; };
struct Object { Is<1> f() &; Is<2> f() const &; Is<3> f() &&; static Is<4> f(int); };
struct Point { int x, y; }; Is<1> shape(Point); Is<2> shape(A, int = 0);
int overloaded(int); char overloaded(char); Is<1> callback(char (*)(char)); Is<2> callback(long (*)(long));
void quiet() noexcept; Is<1> exact(void (*)()); Is<2> exact(void (*)() noexcept);

void test(int i, const int c, int A::*m, Two two, const Two fixed, Object o, B b, bool flag) {
  PICKS(1, number(short{})); PICKS(4, number(small)); PICKS(2, number(wide)); PICKS(3, number(1.f)); PICKS(1, number(true));
  PICKS(2, pointer((C *)0)); PICKS(5, pointer((const C *)0)); PICKS(3, pointer(&i)); PICKS(4, pointer(&c));
  PICKS(1, reference(i)); PICKS(2, reference(c)); PICKS(3, reference(1)); PICKS(3, reference(flag));
  PICKS(1, member(m));
  PICKS(1, list({1})); PICKS(3, list({"a", "b"}));
  PICKS(1, array({1})); PICKS(2, array({1, 2, 3}));
  PICKS(2, dots(1.5)); PICKS(1, dots(&i));
  PICKS(1, number(+fixed));
  PICKS(1, o.f()); PICKS(3, Object{}.f()); PICKS(2, make<const Object>().f()); PICKS(4, o.f(1));
  PICKS(1, shape({1, 2})); PICKS(1, shape({.y = 2}));
  PICKS(1, callback(overloaded)); PICKS(1, callback(&overloaded)); PICKS(2, exact(quiet));
  HAS_TYPE(unsigned long, 1u + 1ul); HAS_TYPE(long, 1u + 1l); HAS_TYPE(unsigned long long, 1ul + 1ll); HAS_TYPE(int, 'a' << 1l);
  HAS_TYPE(const int &, flag ? i : c); HAS_TYPE(A, flag ? A{} : b); HAS_TYPE(const A *, flag ? &b : (const A *)0);
  HAS_TYPE(const char *, flag ? "a" : "bc"); HAS_TYPE(int &, flag ? i : throw 1); HAS_TYPE(double, flag ? 1 : 1.);
  HAS_TYPE(A, A(two)); HAS_TYPE(Made, Made{two}); HAS_TYPE(int &&, make<Point>().*&Point::x);
  HOLDS(!__is_constructible(int &, long) && __is_constructible(A, Two) && !__is_assignable(int, int));
}

struct Smart { Point *operator->(); }; struct Smarter { Smart operator->(); };
struct Callable { using Function = Is<1>(int); operator Function *(); Is<2> operator()(const char *); };
struct Counter { Is<1> operator++(); Is<2> operator++(int); Is<3> operator[](std::initializer_list<int>); Is<4> operator,(int); };
struct Pointing { operator int *(); };
Is<1> operator""_n(unsigned long long); Is<2> operator""_n(const char *, decltype(sizeof 0)); template <char...> Is<3> operator""_raw();

void operators(Smarter s, Callable c, Counter n, Pointing p) {
  HAS_TYPE(int, s->x); PICKS(1, c(1)); PICKS(2, c("c")); PICKS(1, ++n); PICKS(2, n++); PICKS(3, n[{1, 2}]); PICKS(4, (n, 1));
  HAS_TYPE(int &, p[1]); HAS_TYPE(int &, *p); HAS_TYPE(bool, p == nullptr); HAS_TYPE(long, p - p);
  PICKS(1, 1_n); PICKS(2, "a"_n); PICKS(3, 1.5_raw);
}
