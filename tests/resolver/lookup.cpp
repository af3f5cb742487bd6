#include "holds.h"

namespace two_phase {
Is<1> early(long);
template <class T> auto call(T t) { return early(t); }
Is<2> early(int);
struct Own { operator long() const; };
Is<3> early(Own);
struct Plain { static Is<1> member(); };
Is<2> member();
template <class T> struct Child : T { static auto run() { return member(); } static auto qualified() { return Child::member(); } };
template <class T> struct Fixed : Plain { static auto run() { return member(); } };
void test() {
  PICKS(1, call(1));
  PICKS(3, call(Own{}));
  PICKS(2, Child<Plain>::run());
  PICKS(1, Child<Plain>::qualified());
  PICKS(1, Fixed<int>::run());
}
}

namespace directives {
Is<1> f(long);
namespace a { Is<2> f(int); inline namespace v1 { Is<3> g(); template <class> struct S { static Is<1> f(); }; } template <> struct S<int> { static Is<2> f(); }; }
namespace b { Is<4> f(char); using namespace a; }
namespace { Is<5> hidden(); }
namespace alias = a::v1;
enum class Colour { red };
enum { first = 3, second };
void test() {
  PICKS(1, f(1));
  { using namespace b; PICKS(2, f(1)); PICKS(4, f('c')); PICKS(1, f(1L)); }
  { using a::f; using b::f; PICKS(2, f(1)); PICKS(4, f('c')); }
  PICKS(4, b::f(1));
  PICKS(3, b::g());
  PICKS(3, alias::g());
  PICKS(5, hidden());
  PICKS(2, a::S<int>::f());
  using enum Colour;
  HOLDS(red == Colour::red && second == 4);
}
}

namespace argument_dependent {
namespace n { struct Tag {}; struct Base { friend Is<1> hidden(Base) { return {}; } }; template <class T> Is<2> of(T); template <int, class T> Is<3> at(T); enum E {}; Is<4> operator+(E, E); }
struct Derived : n::Base {};
template <class> struct Box { template <class U> friend Is<5> open(Box, U) { return {}; } };
void test() {
  PICKS(1, hidden(Derived{}));
  PICKS(2, of(Box<n::Tag *>{}));
  PICKS(3, at<0>(n::Tag{}));
  PICKS(4, n::E{} + n::E{});
  PICKS(5, open(Box<int>{}, 1));
}
}

namespace members {
struct Top { Is<1> f(int); Is<2> f(char); using type = int; };
struct Left : virtual Top { Is<3> f(int); };
struct Right : virtual Top {};
struct Bottom : Left, Right {};
struct Brings : Top { using Top::f; Is<4> f(int); };
struct Variant { union { int i; struct { char c; }; }; mutable long m; int &r; };
struct stat {};
Is<5> stat(struct stat *);
typedef struct Later *Handle;
Is<6> take(Later *);
template <class T> struct Named { struct Inner; template <class U> struct Member; static const int table[]; };
template <class T> struct Named<T>::Inner { using type = T *; };
template <class T> template <class U> struct Named<T>::Member { using type = T; };
template <class T> template <class U> struct Named<T>::Member<U *> { using type = U; };
template <class T> const int Named<T>::table[] = {1, 2, 3};
void test(const Variant v) {
  PICKS(3, Bottom{}.f('c'));
  PICKS(2, Bottom{}.Top::f('c'));
  PICKS(4, Brings{}.f(1));
  PICKS(2, Brings{}.f('c'));
  HAS_TYPE(const char &, (v.c));
  HAS_TYPE(long &, (v.m));
  HAS_TYPE(int &, v.r);
  PICKS(5, stat(nullptr));
  PICKS(6, take(Handle{}));
  HOLDS(same<Named<int>::Inner::type, int *> && same<Named<int>::Member<char *>::type, char> && sizeof Named<int>::table == 12);
  Named<int> Named;
  HOLDS(sizeof Named == 1);
}
}

namespace outside_a_block {
struct Both { char first; double second; };
auto [first, second] = Both{};
enum class Colour { red, green };
using enum Colour;
enum class Shape { round };
struct Holder { using enum Shape; };
Is<1> take(char);
Is<2> take(double);
Is<3> take(Colour);
Is<4> take(Shape);
void test() {
  PICKS(1, take(first));
  PICKS(2, take(second));
  PICKS(3, take(green));
  PICKS(4, take(Holder::round));
}
}
