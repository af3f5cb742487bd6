#include <compare>
#include <initializer_list>
#include <tuple>

#include "holds.h"

struct MoveOnly { MoveOnly(MoveOnly &&); }; struct Holds { MoveOnly member[2]; };
struct Provided { Provided(); Provided(const Provided &) noexcept(false); ~Provided(); }; union Union { Provided p; };
struct Reference { int &r; }; struct Abstract { virtual void f() = 0; }; struct Concrete : Abstract { void f() override; };
class Guarded { protected: Guarded(); }; struct Heir : Guarded {}; struct Secret : private Heir {};
struct Base { Base(int, int = 0); explicit Base(char *); }; struct Inherits : Base { using Base::Base; };
struct Mutating { Mutating(Mutating &); }; struct Around { Mutating member; };
struct Empty {}; struct Packed : Empty { char c; int bits : 3; alignas(8) short s; };

void special() {
  HOLDS(!__is_constructible(Holds, Holds &) && __is_constructible(Holds, Holds) && !__is_assignable(Holds &, Holds));
  HOLDS(!__is_constructible(Union) && !__is_constructible(Reference) && __is_trivially_copyable(Reference));
  HOLDS(__is_abstract(Abstract) && !__is_abstract(Concrete) && !__is_trivially_constructible(Concrete) && noexcept(Concrete()));
  HOLDS(!__is_constructible(Guarded) && __is_constructible(Heir) && !__is_constructible(Heir *, Secret *) && __is_base_of(Heir, Secret));
  HOLDS(__is_constructible(Inherits, int) && !__is_constructible(Inherits, Base) && !__is_constructible(Inherits));
  HOLDS(__is_constructible(Around, Around &) && !__is_constructible(Around, const Around &));
  HOLDS(!__is_nothrow_constructible(Provided, Provided) && sizeof(Packed) == 16 && __is_empty(Empty));
}

struct Ordered { int a; double b[2]; auto operator<=>(const Ordered &) const = default; };
struct Mixed { constexpr bool operator==(int i) const { return i == 1; } constexpr int operator<=>(int i) const { return 1 - i; } };
struct Parts { int a; const char b; };

void comparisons(Parts parts, std::tuple<int &, char> tuple, int (&array)[2]) {
  HOLDS(Ordered{1, {2, 3}} < Ordered{1, {2, 4}} && Ordered{} == Ordered{} && 1 == Mixed{} && 2 != Mixed{} && 0 < Mixed{});
  HAS_TYPE(std::partial_ordering, Ordered{} <=> Ordered{});
  auto &[a, b] = parts; const auto [c, d] = tuple; auto [e, f] = array;
  HAS_TYPE(const char, b); HAS_TYPE(const char, d); HAS_TYPE(int, e); HAS_TYPE(int &, c);
}

template <class... T> constexpr int captured(T... t) { return [... u = t * 2] { return (u + ...); }(); }
template <class T> constexpr auto branch(T t) { if constexpr (sizeof t == 1) return Is<1>{}; else return Is<2>{}; }
decltype(auto) parenthesized(int &i) { return (i); }
constexpr int loops(int n) { int sum = 0; for (int i : {1, 2, 3}) switch (i) { case 2: continue; default: sum += i * n; } return sum; }

void lambdas(int i) {
  [=] { HAS_TYPE(const int &, (i)); }();
  [=]() mutable { HAS_TYPE(int &, (i)); }();
  [&]<class T>(T) { HAS_TYPE(int &, (i)); }(1);
  constexpr auto factorial = [](auto self, int n) -> int { return n ? n * self(self, n - 1) : 1; };
  constexpr int (*pointer)(int) = [](auto n) { return n + 1; };
  HOLDS(factorial(factorial, 4) == 24 && pointer(1) == 2 && captured(1, 2) == 6 && loops(2) == 8);
  PICKS(1, branch('c')); PICKS(2, branch(1)); HAS_TYPE(int &, parenthesized(i));
}
