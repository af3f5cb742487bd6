// Whether `<` opens template arguments.
template <bool, class = void> struct If {};
template <class> struct A { static const int value = 1; };
template <class> struct B : A<int> {};
struct Other { template <int> static int value(); template <int> int size(); template <int> int get(); };
struct Plain { int size; };
namespace n { template <class> int f(int); inline namespace v1 { template <int> constexpr int v = 0; } }
typedef Other Alias;

template <class T> using Less = If<A<T>::value < B<T>::value>;
template <class T> using Dependent = If<T::value < 3, typename T::template X<int>::type>;
If<(1 > 2), A<A<int>>> nested;
int members(Other x, Plain a, int b, int c) {
    using namespace n;
    x.get<0>();
    Alias::value<1>();
    if (a.size < b || c > (b)) return a.size < b;
    return f<int>(v<1> >> 2);
}
int hidden(int A, int b) { return A < b > (1); }
