// A claim is a call that resolves only if the claim is true.
template <bool> struct Claim {};
void holds(Claim<true>);
#define HOLDS(...) holds(Claim<(__VA_ARGS__)>{})

template <class A, class B> constexpr bool same = false;
template <class A> constexpr bool same<A, A> = true;
template <class T> T &&make();

// The result of an overload, which tells which one was chosen.
template <int> struct Is {};
#define PICKS(n, ...) HOLDS(same<decltype(__VA_ARGS__), Is<n>>)
#define HAS_TYPE(type, ...) HOLDS(same<decltype(__VA_ARGS__), type>)
