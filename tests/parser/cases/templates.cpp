template <class T, int N = (3 > 2), template <class> class... Ts> struct Array { template <class U> Array(U); static int count; };
template <class T> struct Box { static constexpr int value = 1; template <int> using Rebind = T; };
template <class T = Box<Box<int>>> struct Nested;
template <class T, bool = T::value < 3, typename T::template Rebind<2> * = nullptr> struct Compare {};
template <class T> struct Array<T *, 0> : Box<T>, decltype(T()) {};
template <class T, int N, template <class> class... Ts> template <class U> Array<T, N, Ts...>::Array(U) {}
template <class T, int N, template <class> class... Ts> int Array<T, N, Ts...>::count = N < 2;
template <class T> Array(T *) -> Array<T>;
template <class T> concept Small = sizeof(T) < 8 && requires(T t) { t + 1; };
template <Small T> requires Small<T> || (sizeof(T) > 9) T constrained(T, Small auto... more) requires requires { T(); } { return {}; }
template <class T> constexpr T pi = T(3);
template <> constexpr char pi<char> = 'p';
template <class T> int width(T) { return sizeof(T); }
template <> int width<char>(char) { return 100; }
template int width<short>(short);
extern template struct Box<long>;
int first = Array<int, 2>::count, second = pi<int> < 3, third = 4 > 3;
template <class T> bool operator<(Box<T>, Box<T>);
template <> bool operator< <int>(Box<int>, Box<int>);
auto lambda = []<class A, class B>(A, B) { return 1; };
