// A name for a closure type. nvcc's host code has to spell out each kernel's template arguments, and a closure type has
// no spelling. So `Closure<N>` derives from it, and finds it through a friend that `Bind` defines. Both passes read this.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Wnon-template-friend"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
#pragma GCC diagnostic ignored "-Wold-style-cast"
#pragma GCC diagnostic ignored "-Wcast-qual"
#pragma GCC diagnostic ignored "-Wuseless-cast"
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1301,177
namespace __hdpp { namespace closures {

// A variable without the `const` that a lambda around it adds.
template <class T> HDPP_HD constexpr T &as_declared(const T &variable) { return (T &)variable; }

// Two units may give one lambda of a header two meanings.
namespace { struct Unit; }
template <class...> struct Pack;
template <class T, T> struct Value;
template <template <class...> class> struct Template;
template <unsigned long long Place, class... Arguments> struct Name { friend auto closure_of(Name *); };

template <class T> struct Is { typedef T type; };
// nvcc 12.1 crashes if the definition comes before the declaration, hence the base.
template <class N, class T> struct Bind : N { friend auto closure_of(N *) { return Is<T>(); } };

template <class N> struct Closure : decltype(closure_of(static_cast<N *>(nullptr)))::type {
  Closure() = default;
#pragma nv_exec_check_disable
  template <class T> HDPP_HD constexpr Closure(Is<T>, T &&lambda) : T(static_cast<T &&>(lambda)) {}
};

#pragma nv_exec_check_disable
template <class N, class T, int = sizeof(Bind<N, T>)> HDPP_HD constexpr auto named(T &&lambda) {
  return Closure<N>(Is<T>(), static_cast<T &&>(lambda));
}

// The same for a local class, whose own name comes to mean one of these.
template <class N> struct Aggregate : decltype(closure_of(static_cast<N *>(nullptr)))::type {};
template <class N> struct Class : decltype(closure_of(static_cast<N *>(nullptr)))::type {
  typedef typename decltype(closure_of(static_cast<N *>(nullptr)))::type __hdpp_Base;
  using __hdpp_Base::__hdpp_Base;
};
template <class N, class T, int = sizeof(Bind<N, T>)> HDPP_HD constexpr void bind() {}

} }
#pragma nv_diagnostic pop
#pragma GCC diagnostic pop
