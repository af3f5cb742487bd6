// Which packs each `...` expands, and constraints.
template <class...> struct L {};
template <class T> concept C = requires(T t) { typename T::x; { t + 1 } noexcept; requires sizeof(T) > 1; };
int g(...);
template <class F, class... As> using Signature = L<F(As...), int(As)...>;
template <class... As> constexpr int size = sizeof(bool(sizeof...(As)));
template <class... Ts> struct D : Ts... { using Ts::f...; D(Ts... ts) : Ts(ts)... {} template <Ts... vs> void h(); };
template <class... As, int... Is> void f(As&&... as) {
    g(g(as...) + Is...);
    g(sizeof...(as) + Is...);
    g([&] { return as; }...);
    g([... cs = as] { return (cs + ...) + Is; }...);
    (..., as), (0 * ... * Is);
}
void abbreviated(C auto x, auto... rest) requires C<decltype(x)> && true;
template <C T, template <class> class X, auto N = 1> void variadic(int...);
