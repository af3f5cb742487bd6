#include <initializer_list>

#include "holds.h"

template <class...> struct List {};
template <int...> struct Ints {};
template <bool, class = void> struct If {};
template <class T> struct If<true, T> { using type = T; };
template <class...> using Void = void;

namespace deduction {
template <class T> List<T> value(T); template <class T> List<T> forward(T &&); template <class T> List<T> constant(const T &);
template <class T, int N> Ints<N> bound(T (&)[N]); template <class T, int N> Ints<N> listed(const T (&)[N]);
template <class R, class... A> List<R, A...> function(R (*)(A...)); template <class C, class M> List<C, M> member(M C::*);
template <class... T> List<T...> base(const List<T...> &); struct Child : List<int, char> {};
template <template <class...> class W, class... T> W<T *...> wrap(W<T...>);
template <class... T, class... U> List<List<T, U>...> zip(List<T...>, List<U...>);
template <class A, class... T> List<A, T...> prefix(T...); template <class T> List<T> braces(std::initializer_list<T>);
template <auto V> struct Value {}; template <class T, T V> List<T> typed(Value<V>);
template <bool B> Ints<B> quiet(void (*)() noexcept(B));
struct Any { template <class T> operator T *() const; };
template <class T> struct Identity { using type = T; };
template <class... T> struct Format { Format(const char *); };
template <class... T> List<T...> format(Format<typename Identity<T>::type...>, T...);
long plain(int, char); void silent() noexcept;
using Pair = List<int, char>;
void test(const int array[2], int (&three)[3], Any any) {
  HAS_TYPE(List<const int *>, value(array)); HAS_TYPE(List<int (&)[3]>, forward(three)); HAS_TYPE(List<char[2]>, constant("a"));
  HAS_TYPE(Ints<3>, bound(three)); HAS_TYPE(Ints<2>, listed({1, 2})); HAS_TYPE(Pair, base(Child{}));
  HOLDS(same<decltype(function(plain)), List<long, int, char>> && same<decltype(wrap(Pair{})), List<int *, char *>>);
  HOLDS(same<decltype(zip(Pair{}, Pair{})), List<List<int, int>, List<char, char>>>);
  HOLDS(same<decltype(prefix<long, double>(1, 'c')), List<long, double, char>>);
  HAS_TYPE(List<int>, braces({1, 2})); HAS_TYPE(List<char>, typed(Value<'c'>{})); HAS_TYPE(Ints<1>, quiet(silent));
  HAS_TYPE(Pair, format("", 1, 'c'));
  HAS_TYPE(const char *, static_cast<const char *>(any));
}
}

namespace ordering {
template <class T> Is<1> f(T); template <class T> Is<2> f(T *); template <class T> Is<3> f(const T *); Is<4> f(char *);
template <class T> Is<1> g(T &&); template <class T> Is<2> g(T &); template <class T> Is<3> g(const T &);
template <class... T> Is<1> h(T...); template <class T, class... U> Is<2> h(T, U...); template <class T> Is<3> h(T);
template <class T> Is<1> k(T, typename T::type); template <class T> Is<2> k(If<true, T>, typename If<true, T>::type);
struct M { template <class T> Is<1> operator*(T) const; }; template <class T> Is<2> operator*(const M &, T *);
template <class, class> struct S : Ints<1> {}; template <class T> struct S<T, T> : Ints<2> {}; template <class T> struct S<T *, T *> : Ints<3> {};
template <int N> Is<N> which(Ints<N>);
void test(int i, const int c) {
  PICKS(2, f(&i)); PICKS(3, f(&c)); PICKS(4, f((char *)0)); PICKS(2, g(i)); PICKS(3, g(c)); PICKS(1, g(1));
  PICKS(1, h()); PICKS(3, h(1)); PICKS(2, h(1, 2)); PICKS(2, M{} * &i);
  PICKS(1, which(S<int, char>{})); PICKS(2, which(S<int, int>{})); PICKS(3, which(S<int *, int *>{}));
}
}

namespace failure {
template <class T, class = void> constexpr bool sized = false;
template <class T> constexpr bool sized<T, Void<decltype(make<T>().size())>> = true;
struct Open { int size(); }; class Closed { int size(); }; struct Gone { int size() = delete; }; struct Incomplete;
template <class T, int = sizeof(T)> Is<1> complete(int); template <class> Is<2> complete(...);
template <class T> auto narrow(T t) -> decltype(char{t}, Is<1>{}); Is<2> narrow(...);
template <int N> Is<1> even(char (*)[N % 2 == 0] = 0); template <int N> Is<2> even(char (*)[N % 2] = 0);
struct Lazy { template <class T, class = typename If<!__is_constructible(T, const Lazy &)>::type> explicit operator T() const; };
void test() {
  HOLDS(sized<Open> && !sized<Closed> && !sized<Gone> && !sized<int>);
  PICKS(1, complete<Open>(0)); PICKS(2, complete<Incomplete>(0)); PICKS(1, narrow('c')); PICKS(2, narrow(1)); PICKS(1, even<2>()); PICKS(2, even<3>());
}
}

namespace concepts {
template <class T> concept Sized = requires(T t) { t.size(); };
template <class T, class U> concept Same = same<T, U>;
template <class T> concept Counted = Sized<T> && requires(T t) { { t.count() } noexcept -> Same<int>; typename T::type; };
struct One { int size(); }; struct Both : One { int count() noexcept; using type = int; };
Is<1> f(auto); Is<2> f(Sized auto); Is<3> f(Counted auto);
template <class T> struct S { Is<1> f(); Is<2> f() requires Sized<T>; explicit(Sized<T>) S(int); };
template <class> constexpr int rank = 1; template <Sized T> constexpr int rank<T> = 2; template <Counted T> constexpr int rank<T> = 3;
Is<1> implicit(S<int>); Is<2> implicit(S<One>);
void test() {
  PICKS(1, f(1)); PICKS(2, f(One{})); PICKS(3, f(Both{})); PICKS(1, S<int>(0).f()); PICKS(2, S<One>(0).f()); PICKS(1, implicit(0));
  HOLDS(rank<int> + rank<One> * rank<Both> == 7);
}
}

namespace guides {
template <class T> struct Box { using type = T; Box(const type &); template <class U> Box(U, U); Box(std::initializer_list<T *>); };
template <class U> Box(U, U) -> Box<U *>;
template <class A, class B> struct Aggregate { A a; B b; };
template <int N> struct Text { char data[N]{}; constexpr Text(const char (&text)[N]) { for (int i = 0; i < N; i++) data[i] = text[i]; } };
template <Text T> constexpr char second = T.data[1];
template <class... T> constexpr int sum(T... t) { return (0 + ... + t) * (t - ...); }
void test(int *p) {
  HAS_TYPE(Box<int>, Box(1)); HAS_TYPE(Box<char *>, Box('a', 'b')); HAS_TYPE(Box<int>, Box{p, p}); HAS_TYPE(Box<int>, Box{Box(1)});
  HOLDS(same<decltype(Aggregate{1, 'c'}), Aggregate<int, char>> && second<"abc"> == 'b' && sum(5, 3, 1) == 27);
}
}

namespace alias_deduction {
template <class A, class B> struct Pair { Pair(A, B); };
template <class T> using Twin = Pair<T, T>;
template <class T> using Keyed = Pair<int, T>;
void test() {
  using Chars = Pair<char, char>;
  using Named = Pair<int, double>;
  HAS_TYPE(Chars, Twin('a', 'b'));
  HAS_TYPE(Named, Keyed(1, 2.));
}
}
