// flags: -std=c++20
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
namespace std {
template <class T> class initializer_list { const T *first; decltype(sizeof 0) length; };
}
template <bool> struct enable_if {};
template <> struct enable_if<true> { using type = int; };
template <class T> concept Small = sizeof(T) <= 4;
template <class T> concept Tiny = Small<T> && sizeof(T) <= 2;
template <class T> concept Indirect = requires(T t) { *t; };
enum Plain { plain };
enum Narrow : short { narrow };
enum class Scoped { one };
struct Base {};
struct Middle : Base {};
struct Derived : Middle {};
struct Pair { int first, second; };
struct FromInt { __host__ __device__ FromInt(int); };
struct HostFromInt { __host__ HostFromInt(int); };
struct DeviceFromInt { __device__ DeviceFromInt(int); };
struct FromBase { __host__ __device__ FromBase(const Base &); };
struct ToInt { __host__ __device__ operator int() const; };
struct ToEither { __host__ operator int() const; __device__ operator double() const; };
struct ToPointer { __host__ __device__ operator Derived *() const; };

namespace case0 {
struct S {
  template <class... Ts> __host__ __device__ void f(const Ts &...) const &;
#pragma clang force_cuda_host_device begin
  __device__ void f(int &&) &;
#pragma clang force_cuda_host_device end
  __device__ void f(int) const &;
};
#pragma clang force_cuda_host_device begin
inline void caller(S & a, const int b) {
  static_cast<S &&>(a).f(b);  // host: 34 device: 34
}
#pragma clang force_cuda_host_device end
}

namespace case1 {
struct S {
  __host__ __device__ operator const Base &() const &;
  __device__ operator Middle &() &&;
  __host__ operator Middle &() &&;
  __host__ __device__ operator Base() const &&;
};
__device__ inline void caller(S & a) {
  Base x = a;  // host: 45 device: 45
}
}

namespace case2 {
  __host__ __device__ void f(void *);
#pragma clang force_cuda_host_device begin
  __device__ void f(Derived *);
#pragma clang force_cuda_host_device end
  template <Small T> constexpr void f(T, ...) = delete;
  __host__ __device__ void f(const Derived *, int = 0) = delete;
  __host__ void f(bool, int = 0);
__global__ void caller(Derived * a) {
  f(a);  // host: 58 device: 58
}
}

namespace case3 {
struct S { __host__ __device__ operator int() const;
  template <class T> __host__ __device__ bool operator*(T &) &;
};
  __device__ bool operator*(const S &, short);
  __host__ bool operator*(const S &, short);
  __device__ bool operator*(const S &, char);
__host__ __device__ inline void caller(const S & a, Plain b) {
  static_cast<const S &&>(a) * b;  // host: ill-formed device: ill-formed
}
}

namespace case4 {
struct S {
  __device__ S(std::initializer_list<FromInt>, Derived &) = delete;
  __host__ S(std::initializer_list<FromInt>, Derived &);
  __host__ __device__ explicit S(long, ...);
};
__host__ __device__ inline void caller(Derived a) {
  S s{{}, a};  // host: 83 device: ill-formed
}
}

namespace case5 {
  void f(...);
  __host__ void f(const ToEither &, int = 0);
__host__ __device__ inline void caller() {
  f(ToInt());  // host: 92 device: 92
}
}

namespace case6 {
namespace inner {
  __device__ void f(const ToEither &, int = 0);
  __host__ void f(const ToEither &, int = 0);
  __host__ __device__ void f(char);
}
inline void caller(ToEither a) {
  inner::f(a);  // host: 102 device: 102
}
}

namespace case7 {
struct S { __host__ __device__ operator int() const;
  __host__ bool operator*(Scoped) const;
  __device__ bool operator*(Scoped) const;
  template <class T> __device__ bool operator*(const T &) const;
  __device__ bool operator*(Scoped &);
};
__device__ inline void caller(const S & a, Scoped b) {
  a * b;  // host: 113 device: 113
}
}

namespace case8 {
  __host__ void f(const Middle &);
  __device__ void f(const Middle &);
#pragma clang force_cuda_host_device begin
  constexpr void f(Middle &&);
#pragma clang force_cuda_host_device end
inline void caller(Derived a) {
  f(a);  // host: 123 device: 123
}
}

namespace case9 {
struct S { __host__ __device__ operator int() const;
  __device__ bool operator*(bool) &;
  constexpr bool operator*(Middle *) const &&;
  bool operator*(const Middle *) const &;
};
  constexpr bool operator*(const S &, Base *);
#pragma clang force_cuda_host_device begin
inline void caller(const S & a, Middle * b) {
  a * b;  // host: 137 device: 137
}
#pragma clang force_cuda_host_device end
}

namespace case10 {
struct S {
  constexpr bool operator<(short) const;
};
inline void caller(S & a) {
  static_cast<S &&>(a) < plain;  // host: 149 device: 149
}
}

namespace case11 {
struct S {
};
  constexpr bool operator*(S &&, HostFromInt);
constexpr void caller(S & a) {
  static_cast<S &&>(a) * 1;  // host: 159 device: 159
}
}

namespace case12 {
struct S { __host__ __device__ operator int() const;
  __device__ bool operator==(Scoped) const;
  __device__ bool operator==(Scoped &) const;
};
__device__ inline void caller(S & a) {
  a == Scoped::one;  // host: 167 device: 167
}
}

namespace case13 {
struct S {
};
  __host__ bool operator*(const S &, long);
  __device__ bool operator*(const S &, long);
  bool operator*(S &, long);
  __host__ __device__ bool operator*(S &&, float);
__device__ inline void caller(S & a) {
  a * narrow;  // host: 179 device: 179
}
}

namespace case14 {
struct S {
  __device__ bool operator==(ToInt) const &;
};
__global__ void caller(S & a) {
  a == ToInt();  // host: 189 device: 189
}
}

namespace case15 {
  template <Small T> __device__ void f(T);
  __host__ __device__ void f(Middle);
  void f(double);
__host__ __device__ inline void caller(const Derived a) {
  f(a);  // host: 197 device: 197
}
}

namespace case16 {
  template <class... Ts> __device__ void f(const Ts &...);
  __device__ void f(int &&);
#pragma clang force_cuda_host_device begin
  void f(const int &);
#pragma clang force_cuda_host_device end
  void f(int &&, int = 0);
  __host__ void f(const volatile int &, int = 0);
#pragma clang force_cuda_host_device begin
inline void caller(const int a) {
  f(a);  // host: 209 device: 209
}
#pragma clang force_cuda_host_device end
}

namespace case17 {
struct S {
  __host__ S(bool, ...);
  __device__ S(bool, ...);
#pragma clang force_cuda_host_device begin
  __host__ __device__ S(long, float) = delete;
  ;
#pragma clang force_cuda_host_device end
  __device__ S(int &&, double);
};
__host__ __device__ inline void caller(ToEither a) {
  S s{a, plain};  // host: ill-formed device: 228
}
}

namespace case18 {
struct S {
  __device__ explicit S(long, long);
  __host__ __device__ S(const long (&)[3], const volatile int &);
};
__host__ __device__ inline void caller(const int a) {
  S s({1, 2}, static_cast<const int &&>(a));  // host: ill-formed device: ill-formed
}
}

namespace case19 {
namespace inner {
  template <class T> __host__ void f(T) = delete;
  template <class T> __device__ void f(T);
}
__device__ inline void caller(ToEither a) {
  inner::f(a);  // host: 248 device: 248
}
}

namespace case20 {
#pragma clang force_cuda_host_device begin
  __host__ __device__ void f(long, int = 0);
#pragma clang force_cuda_host_device end
  __device__ void f(std::initializer_list<long>);
  template <class T> constexpr void f(T &&, ...);
  __host__ __device__ void f(std::initializer_list<FromInt>) = delete;
__device__ inline void caller() {
  f({1, 2});  // host: 259 device: 259
}
}

namespace case21 {
struct S {
  __host__ __device__ S(Scoped &&);
  S(const volatile int *);
  __device__ explicit S(const Base &);
  constexpr S(const int *);
  template <class T> __host__ __device__ S(const T &);
};
__host__ __device__ inline void caller() {
  S s = 0;  // host: 273 device: 273
}
}

namespace case22 {
struct S {
  template <class T> __device__ S(T &&);
  template <class T> __host__ S(const T *) = delete;
  S(const Middle &);
};
#pragma clang force_cuda_host_device begin
inline void caller(Derived a) {
  S s(a);  // host: 284 device: 282
}
#pragma clang force_cuda_host_device end
}

namespace case23 {
  template <class... Ts> constexpr void f(const Ts &...);
  __device__ void f(HostFromInt);
  __host__ void f(HostFromInt);
inline void caller() {
  f(true);  // host: 294 device: 294
}
}

namespace case24 {
struct S {
#pragma clang force_cuda_host_device begin
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __device__ void f(const T *) const;
#pragma clang force_cuda_host_device end
};
inline void caller(const S & a) {
  static_cast<const S &&>(a).f(ToInt());  // host: ill-formed device: ill-formed
}
}

namespace case25 {
  __device__ void f(Scoped);
  template <class T> __host__ __device__ void f(T *);
constexpr void caller(Scoped a) {
  f(a);  // host: 314 device: 314
}
}

namespace case26 {
struct S {
  __device__ S(FromInt, void *);
  template <class... Ts> __host__ S(Scoped, Ts &&...);
  template <class... Ts> __device__ S(Scoped, Ts &&...);
  template <class... Ts> __host__ S(int, const Ts &...);
};
inline void caller(Derived a) {
  S s{{1}, &a};  // host: 326 device: 326
}
}

namespace case27 {
struct S {
#pragma clang force_cuda_host_device begin
  operator long();
#pragma clang force_cuda_host_device end
};
constexpr void caller(S & a) {
  int && x = static_cast<S &&>(a);  // host: 336 device: 336
}
}

namespace case28 {
  __device__ void f(const FromInt &, ...) = delete;
  template <class... Ts> __host__ __device__ void f(Pair, Ts...);
constexpr void caller(Narrow a) {
  f({1}, a);  // host: 346 device: 346
}
}

namespace case29 {
  template <class T> __device__ void f(const T *, long);
  template <class T> __host__ void f(const T *, long);
  template <Tiny T> __host__ void f(const void *, const T *);
__device__ inline void caller(int (&a)[2]) {
  f(a, ToInt());  // host: 353 device: 353
}
}

namespace case30 {
struct S {
  __device__ void f(...) const;
  __host__ void f(...) const;
  __host__ __device__ void f(int *);
  template <class... Ts> __device__ void f(const Ts &...) const;
  __device__ void f(const volatile int *) const;
};
inline void caller(S & a, int (&b)[2]) {
  a.f(b);  // host: 365 device: 365
}
}

namespace case31 {
struct S {
};
  template <Small T> __host__ bool operator<(S &&, T);
  template <Small T> __device__ bool operator<(S &&, T);
  __host__ __device__ bool operator<(const S &, Narrow);
__host__ __device__ inline void caller(S & a) {
  static_cast<S &&>(a) < narrow;  // host: 377 device: 378
}
}

namespace case32 {
struct S {
  __host__ explicit S(bool);
  __device__ explicit S(bool);
};
inline void caller(int * a) {
  S s(a);  // host: 387 device: 387
}
}

namespace case33 {
namespace inner {
#pragma clang force_cuda_host_device begin
  template <class... Ts> __device__ void f(Ts...);
#pragma clang force_cuda_host_device end
  __host__ __device__ void f(void *);
  __device__ void f(int *);
  __device__ void f(const void *);
  __host__ void f(const void *);
}
inline void caller(int (&a)[2]) {
  inner::f(a);  // host: 398 device: 398
}
}

namespace case34 {
  __host__ void f(int &, bool);
  __device__ void f(FromInt, long long);
__host__ __device__ inline void caller(int a) {
  f(a, 1.0f);  // host: 411 device: 412
}
}

namespace case35 {
struct S {
  constexpr void f(long, Scoped) const;
  void f(std::initializer_list<long>, ...) const;
  template <class T> __host__ __device__ void f(const T *, const Scoped &);
};
__global__ void caller(const S & a, Scoped b) {
  static_cast<const S &&>(a).f({1}, b);  // host: 420 device: 420
}
}

namespace case36 {
struct S {
  template <class T> __device__ void f(Middle *, T &) const & = delete;
  __device__ void f(const Middle *, const Scoped &) const &;
  __host__ void f(const Middle *, const Scoped &) const &;
#pragma clang force_cuda_host_device begin
  __host__ void f(int, Scoped &) &&;
#pragma clang force_cuda_host_device end
};
constexpr void caller(S & a, Middle * b, Scoped c) {
  static_cast<S &&>(a).f(b, c);  // host: 433 device: ill-formed
}
}

namespace case37 {
struct S {
  __host__ __device__ S(FromInt);
#pragma clang force_cuda_host_device begin
  __host__ S(const volatile int &);
#pragma clang force_cuda_host_device end
};
__host__ __device__ inline void caller(const int a) {
  S s(a);  // host: 447 device: 447
}
}

namespace case38 {
struct S {
  __host__ S(std::initializer_list<FromInt>);
#pragma clang force_cuda_host_device begin
  template <Tiny T> __host__ S(const T &);
#pragma clang force_cuda_host_device end
  template <class T, typename enable_if<__is_class(T)>::type = 0> __device__ S(T *);
};
inline void caller() {
  S s({'a', 'b'});  // host: 457 device: 457
}
}

namespace case39 {
struct S {
};
#pragma clang force_cuda_host_device begin
  __host__ __device__ bool operator<<(S &, Scoped &&);
#pragma clang force_cuda_host_device end
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> constexpr bool operator<<(const S &, std::initializer_list<T>) = delete;
  template <class T, typename enable_if<__is_class(T)>::type = 0> __device__ bool operator<<(S &, T);
  template <class T, typename enable_if<__is_class(T)>::type = 0> __host__ bool operator<<(S &, T);
__host__ __device__ inline void caller(const S & a) {
  a << Scoped::one;  // host: ill-formed device: ill-formed
}
}

namespace case40 {
  __host__ __device__ void f(const volatile int *);
  __device__ void f(decltype(nullptr));
  template <class T, typename enable_if<__is_class(T)>::type = 0> __device__ void f(T &&);
constexpr void caller(int a) {
  f(&a);  // host: 483 device: 483
}
}

namespace case41 {
  void f(const Base &);
__device__ inline void caller(Derived a) {
  f(static_cast<Derived &&>(a));  // host: ill-formed device: ill-formed
}
}

namespace case42 {
struct S {
  void f(int, Middle &&) const &;
#pragma clang force_cuda_host_device begin
  constexpr void f(const long &, Base &) const &;
#pragma clang force_cuda_host_device end
  template <class... Ts> __device__ void f(HostFromInt, Ts &&...) const &&;
#pragma clang force_cuda_host_device begin
  __host__ __device__ void f(Plain, Derived) const &&;
#pragma clang force_cuda_host_device end
  __device__ void f(HostFromInt, const volatile int &) & = delete;
};
constexpr void caller(S & a, Derived b) {
  a.f(1u, static_cast<Derived &&>(b));  // host: 500 device: 500
}
}

namespace case43 {
struct S {
  __device__ void operator()(Scoped, int = 0) const;
  __host__ void operator()(Scoped, int = 0) const = delete;
  __device__ void operator()(Scoped);
};
__host__ __device__ inline void caller(S & a, Scoped b) {
  a(b);  // host: ill-formed device: 519
}
}

namespace case44 {
struct S {
  __host__ S(Derived &, int = 0);
  __device__ S(Derived &, int = 0);
  template <Tiny T> __device__ S(T *);
  template <class... Ts> __host__ S(const Ts &...);
  template <class... Ts> __device__ S(const Ts &...);
};
#pragma clang force_cuda_host_device begin
inline void caller(Derived a) {
  S s(a);  // host: 528 device: 529
}
#pragma clang force_cuda_host_device end
}

namespace case45 {
struct S {
  __device__ void f(unsigned) const &&;
  __host__ void f(unsigned) const &&;
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __host__ void f(const T &) const &;
};
__device__ inline void caller(const S & a) {
  static_cast<const S &&>(a).f(narrow);  // host: 543 device: 543
}
}

namespace case46 {
struct S {
  __device__ bool operator<(Base &) &;
};
__host__ __device__ inline void caller(const S & a, Derived b) {
  static_cast<const S &&>(a) < static_cast<Derived &&>(b);  // host: ill-formed device: ill-formed
}
}

namespace case47 {
struct S { __host__ __device__ operator int() const;
  __host__ __device__ bool operator*(bool) const;
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __host__ __device__ bool operator*(T &) const;
};
  __device__ bool operator*(S &, decltype(nullptr));
  template <class T, typename enable_if<__is_class(T)>::type = 0> __host__ __device__ bool operator*(S &, const T *);
inline void caller(S & a, int * b) {
  a * b;  // host: 564 device: 564
}
}

namespace case48 {
struct S {
  __device__ operator Plain() const;
  __host__ operator Plain() const;
  template <class T> operator T();
};
constexpr void caller(S & a) {
  long x = a;  // host: 577 device: 575
}
}

namespace case49 {
  template <class T> __device__ void f(T);
  __host__ __device__ void f(Derived &, int = 0);
__host__ __device__ inline void caller(Derived a) {
  f(static_cast<Derived &&>(a));  // host: 585 device: 585
}
}

namespace case50 {
struct S {
  explicit S(Base);
  __host__ S(Middle);
  __device__ S(Middle);
  __device__ S(Base &);
};
__host__ __device__ inline void caller(Derived a) {
  S s(a);  // host: 595 device: 596
}
}

namespace case51 {
struct S {
  template <Small T> __device__ void f(T &&) const;
  __host__ void f(const Derived *) const;
  __host__ __device__ void f(const void *) const;
};
__host__ __device__ inline void caller(S & a, Derived b) {
  a.f(&b);  // host: 607 device: 607
}
}

namespace case52 {
  __host__ void f(bool);
  __device__ void f(int &&, int = 0);
__global__ void caller() {
  f(plain);  // host: 617 device: 617
}
}

namespace case53 {
struct S {
#pragma clang force_cuda_host_device begin
  __device__ operator void *();
#pragma clang force_cuda_host_device end
  template <class T> __host__ explicit operator T() const;
  template <class T> __device__ operator T() const = delete;
};
__global__ void caller(S & a) {
  bool x = a;  // host: 626 device: 626
}
}

namespace case54 {
  __device__ void f(int, int = 0);
  __device__ void f(Scoped);
  __host__ void f(Scoped);
  constexpr void f(const Scoped &);
__device__ inline void caller(Scoped a) {
  f(a);  // host: 638 device: 638
}
}

namespace case55 {
struct S {
  __device__ S(const int &);
  __host__ S(const int &);
#pragma clang force_cuda_host_device begin
  __device__ S(HostFromInt);
#pragma clang force_cuda_host_device end
};
__global__ void caller() {
  S s = 1.0;  // host: 648 device: 648
}
}

namespace case56 {
  __host__ void f(long long, const long &, int = 0);
constexpr void caller() {
  f(0, narrow);  // host: 660 device: 660
}
}

namespace case57 {
struct S { __host__ __device__ operator int() const;
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __host__ bool operator<(std::initializer_list<T>) const = delete;
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> bool operator<(const T &);
  template <class T> __device__ bool operator<(std::initializer_list<T>) const;
};
__host__ __device__ inline void caller(S & a, float b) {
  a < b;  // host: builtin device: builtin
}
}

namespace case58 {
struct S {
#pragma clang force_cuda_host_device begin
  void f(const int (&)[2], bool) const;
#pragma clang force_cuda_host_device end
#pragma clang force_cuda_host_device begin
  __host__ __device__ void f(const Pair &, Base *) const;
#pragma clang force_cuda_host_device end
  template <class T> void f(T &, const Middle *) const;
#pragma clang force_cuda_host_device begin
  __host__ __device__ void f(std::initializer_list<FromInt>, const Middle *);
#pragma clang force_cuda_host_device end
#pragma clang force_cuda_host_device begin
  template <class T, typename enable_if<__is_class(T)>::type = 0> __host__ __device__ void f(FromInt, T *) const;
#pragma clang force_cuda_host_device end
};
__host__ __device__ inline void caller(S & a, const Derived * b) {
  a.f({1}, b);  // host: ill-formed device: ill-formed
}
}

namespace case59 {
  __device__ void f(Scoped &&) = delete;
  __host__ __device__ void f(Scoped);
  constexpr void f(int, int = 0);
__host__ __device__ inline void caller() {
  f(Scoped::one);  // host: 700 device: ill-formed
}
}

namespace case60 {
#pragma clang force_cuda_host_device begin
  void f(int);
#pragma clang force_cuda_host_device end
  __host__ void f(double &&);
  template <class T> __device__ void f(T);
  template <class T, typename enable_if<__is_class(T)>::type = 0> __device__ void f(T &&);
__device__ inline void caller() {
  f(1);  // host: 709 device: 709
}
}

namespace case61 {
struct S {
  constexpr bool operator==(const Middle &) const &;
};
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __host__ __device__ bool operator==(const S &, const T *);
  constexpr bool operator==(const S &, Derived);
__host__ __device__ inline void caller(S & a, const Derived b) {
  static_cast<S &&>(a) == b;  // host: 724 device: 724
}
}

namespace case62 {
struct S {
};
#pragma clang force_cuda_host_device begin
  template <Small T> __host__ __device__ bool operator<<(S &, std::initializer_list<T>);
#pragma clang force_cuda_host_device end
  __device__ bool operator<<(const S &, const Scoped &);
  __host__ bool operator<<(const S &, const Scoped &);
__device__ inline void caller(S & a) {
  static_cast<S &&>(a) << Scoped::one;  // host: 736 device: 736
}
}

namespace case63 {
struct S {
  __host__ __device__ S(const ToInt &, Base *);
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> S(int &&, const T &);
};
#pragma clang force_cuda_host_device begin
inline void caller(ToInt a, const Derived * b) {
  S s(a, b);  // host: 746 device: 746
}
#pragma clang force_cuda_host_device end
}

namespace case64 {
struct S {
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __device__ void operator()(T, Pair) const &;
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __host__ void operator()(T, Pair) const &;
  __host__ void operator()(const int &&, double &&) const &;
};
__host__ __device__ inline void caller(const S & a, int b) {
  a(static_cast<int &&>(b), {1, 2});  // host: 758 device: 757
}
}

namespace case65 {
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __device__ void f(std::initializer_list<T>);
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __host__ void f(std::initializer_list<T>);
  __device__ void f(const long &);
  __host__ void f(const long &);
  __host__ __device__ void f(const int &);
__device__ inline void caller(ToEither a) {
  f(a);  // host: 769 device: 769
}
}

namespace case66 {
  template <class T> __host__ __device__ void f(const T *);
  template <class... Ts> constexpr void f(Ts...);
__host__ __device__ inline void caller(const int a) {
  f(static_cast<const int &&>(a));  // host: 779 device: 779
}
}

namespace case67 {
struct S {
#pragma clang force_cuda_host_device begin
  template <class... Ts> __host__ __device__ S(const Ts &...);
#pragma clang force_cuda_host_device end
  constexpr S(bool);
  template <Indirect T> __host__ __device__ S(std::initializer_list<T>);
  __device__ S(const Plain &);
};
inline void caller(Narrow a) {
  S s = a;  // host: 788 device: 788
}
}

namespace case68 {
struct S {
};
  bool operator==(S &, long);
  __host__ bool operator==(S &&, int);
constexpr void caller(S & a, const int b) {
  static_cast<S &&>(a) == static_cast<const int &&>(b);  // host: 803 device: 803
}
}

namespace case69 {
struct S {
};
  __device__ bool operator<(const S &, FromBase) = delete;
constexpr void caller(S & a, Middle b) {
  static_cast<S &&>(a) < b;  // host: ill-formed device: ill-formed
}
}

namespace case70 {
struct S {
  __device__ void operator()(Scoped &&);
  __host__ void operator()(const Scoped &) const;
  __device__ void operator()(Scoped &&) const;
  __host__ void operator()(Scoped &&) const;
  __device__ void operator()(Scoped &) const;
};
__host__ __device__ inline void caller(const S & a, Scoped b) {
  static_cast<const S &&>(a)(b);  // host: 821 device: 824
}
}

namespace case71 {
struct S {
  __host__ __device__ bool operator<(const int &) const;
  __host__ __device__ bool operator<(long) const;
};
__host__ __device__ inline void caller(S & a, const int b) {
  a < b;  // host: 833 device: 833
}
}

namespace case72 {
struct S {
  __device__ void f(const ToInt &, int = 0);
  __host__ void f(const ToInt &, int = 0);
  void f(int);
};
__device__ inline void caller(S & a, ToEither b) {
  static_cast<S &&>(a).f(b);  // host: ill-formed device: ill-formed
}
}

namespace case73 {
struct S {
  constexpr explicit operator Middle &();
  __host__ __device__ operator Base &();
};
__global__ void caller(const S & a) {
  Derived & x(static_cast<const S &&>(a));  // host: ill-formed device: ill-formed
}
}

namespace case74 {
namespace inner {
  __host__ __device__ void f(short);
  template <class T> __host__ __device__ void f(T &) = delete;
}
#pragma clang force_cuda_host_device begin
inline void caller() {
  inner::f(1L);  // host: 864 device: 864
}
#pragma clang force_cuda_host_device end
}

namespace case75 {
namespace inner {
  template <class T, typename enable_if<__is_class(T)>::type = 0> __host__ __device__ void f(std::initializer_list<T>);
  __device__ void f(const Middle &);
}
#pragma clang force_cuda_host_device begin
inline void caller(Derived a) {
  inner::f(a);  // host: 877 device: 877
}
#pragma clang force_cuda_host_device end
}

namespace case76 {
struct S {
  __host__ __device__ S(char);
  __host__ __device__ S(const Plain &);
  __host__ explicit S(int &&);
};
__host__ __device__ inline void caller(Plain a) {
  S s{a};  // host: 889 device: 889
}
}

namespace case77 {
#pragma clang force_cuda_host_device begin
  void f(int &&);
#pragma clang force_cuda_host_device end
#pragma clang force_cuda_host_device begin
  __host__ __device__ void f(FromInt);
#pragma clang force_cuda_host_device end
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __device__ void f(T &, ...) = delete;
__host__ __device__ inline void caller(int a) {
  f(a);  // host: 902 device: 902
}
}

namespace case78 {
struct S {
  template <class T, typename enable_if<!__is_class(T)>::type = 0> constexpr bool operator+(T);
};
  __host__ bool operator+(const S &, const Derived *);
  __host__ __device__ bool operator+(S &&, Base *);
__global__ void caller(S & a, Derived * b) {
  a + b;  // host: 912 device: 912
}
}

namespace case79 {
  __device__ void f(const Base &);
  __host__ void f(const Base &);
  template <class T> constexpr void f(T);
  template <Small T> __device__ void f(const T &, int = 0);
__host__ __device__ inline void caller(const Derived a) {
  f(a);  // host: 924 device: 925
}
}

namespace case80 {
struct S { __host__ __device__ operator int() const;
  template <class T> __host__ bool operator<(const T &) const;
  template <class T> __device__ bool operator<(const T &) const;
};
__device__ inline void caller(S & a, Plain b) {
  static_cast<S &&>(a) < b;  // host: 934 device: 934
}
}

namespace case81 {
struct S {
  __device__ S(Derived);
  constexpr S(Base);
  __device__ S(Middle &&);
};
__host__ __device__ inline void caller(Derived a) {
  S s{static_cast<Derived &&>(a)};  // host: 943 device: 943
}
}

namespace case82 {
struct S {
  __host__ __device__ void f(Middle &&, int = 0) const &;
};
__global__ void caller(S & a) {
  a.f(Derived());  // host: 954 device: 954
}
}

namespace case83 {
struct S {
  __host__ __device__ operator double() const;
#pragma clang force_cuda_host_device begin
  explicit operator short() const = delete;
  ;
#pragma clang force_cuda_host_device end
  template <class T> __host__ explicit operator T *() const;
};
__device__ inline void caller(const S & a) {
  double x(static_cast<const S &&>(a));  // host: 963 device: 963
}
}

namespace case84 {
  __device__ void f(bool);
  __host__ void f(bool);
#pragma clang force_cuda_host_device begin
  __device__ void f(Base *) = delete;
  ;
#pragma clang force_cuda_host_device end
__host__ __device__ inline void caller(Derived a) {
  f(&a);  // host: ill-formed device: ill-formed
}
}

namespace case85 {
  constexpr void f(Base &, Base);
  __device__ void f(Base &&, Middle);
  __host__ void f(Base &&, Middle);
__host__ __device__ inline void caller(Derived a, Derived b) {
  f(static_cast<Derived &&>(a), static_cast<Derived &&>(b));  // host: 990 device: 989
}
}

namespace case86 {
struct S {
};
  template <Indirect T> __host__ bool operator==(S &&, T);
  template <class T> __device__ bool operator==(S &&, std::initializer_list<T>);
__host__ __device__ inline void caller(const S & a) {
  a == ToInt();  // host: ill-formed device: ill-formed
}
}

namespace case87 {
struct S {
  __device__ void operator()(const int &, const volatile int *, int = 0) const;
  __host__ void operator()(const int &, const volatile int *, int = 0) const;
};
__global__ void caller(const S & a, int b, int c) {
  a(static_cast<int &&>(b), &c);  // host: 1008 device: 1008
}
}

namespace case88 {
  __host__ __device__ void f(Pair, FromInt, int = 0);
  __host__ void f(unsigned, const int (&)[2]);
  __device__ void f(const int (&)[2], FromInt);
  __device__ void f(const long (&)[3], FromInt);
__device__ inline void caller() {
  f({'a', 'b'}, {'a', 'b'});  // host: ill-formed device: ill-formed
}
}

namespace case89 {
struct S {
  __device__ S(Base);
  __device__ S(Base &, int = 0);
  __host__ explicit S(Base &, int = 0);
  template <Indirect T> constexpr S(const T *);
};
#pragma clang force_cuda_host_device begin
inline void caller(const Derived a) {
  S s = a;  // host: 1028 device: 1028
}
#pragma clang force_cuda_host_device end
}

namespace case90 {
struct S { __host__ __device__ operator int() const;
  template <class T> __host__ __device__ bool operator<(T) const;
};
  __device__ bool operator<(const S &, Scoped &&);
#pragma clang force_cuda_host_device begin
inline void caller(S & a) {
  a < Scoped::one;  // host: 1044 device: 1044
}
#pragma clang force_cuda_host_device end
}

namespace case91 {
struct S {
  __device__ operator int();
  __device__ operator int &() const;
  constexpr operator long() const = delete;
};
__global__ void caller(S & a) {
  const int & x = static_cast<S &&>(a);  // host: 1055 device: 1055
}
}

namespace case92 {
struct S {
  template <class T> __host__ __device__ void f(T &, int = 0) const;
  __device__ void f(...) const;
  __host__ void f(...) const;
};
#pragma clang force_cuda_host_device begin
inline void caller(S & a, ToEither b) {
  static_cast<S &&>(a).f(b);  // host: 1065 device: 1065
}
#pragma clang force_cuda_host_device end
}

namespace case93 {
struct S {
  __host__ __device__ operator bool() const;
  template <class T> __host__ operator T() const;
  operator Base *() const;
};
constexpr void caller(S & a) {
  Base * x(a);  // host: 1080 device: 1080
}
}

namespace case94 {
struct S {
  template <class T> __device__ S(T *, ...);
  template <class T> __host__ explicit S(T *, ...);
  __host__ S(long);
  __device__ S(long);
};
__device__ inline void caller() {
  S s{{1}};  // host: 1092 device: 1092
}
}

namespace case95 {
namespace inner {
#pragma clang force_cuda_host_device begin
  __host__ void f(bool, double) = delete;
  ;
#pragma clang force_cuda_host_device end
  __host__ __device__ void f(long, double &&);
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __device__ void f(T &&, double);
}
#pragma clang force_cuda_host_device begin
inline void caller() {
  inner::f(1, 1);  // host: 1106 device: 1106
}
#pragma clang force_cuda_host_device end
}

namespace case96 {
  template <class T> __host__ void f(T &&, Base *, int = 0);
  __device__ void f(double &&, Derived *);
#pragma clang force_cuda_host_device begin
inline void caller(ToEither a, Middle * b) {
  f(a, b);  // host: 1116 device: 1116
}
#pragma clang force_cuda_host_device end
}

namespace case97 {
namespace inner {
  __host__ __device__ void f(int &&, Middle &&);
  void f(int, Base &&);
  constexpr void f(short, Derived &);
  template <class... Ts> __device__ void f(int &&, const Ts &...);
}
__host__ __device__ inline void caller(int a, Derived b) {
  inner::f(static_cast<int &&>(a), static_cast<Derived &&>(b));  // host: 1127 device: 1130
}
}

namespace case98 {
  template <Tiny T> __device__ void f(T &&);
  __host__ void f(...);
#pragma clang force_cuda_host_device begin
  __device__ void f(bool);
#pragma clang force_cuda_host_device end
inline void caller(int a) {
  f(&a);  // host: 1141 device: 1141
}
}

namespace case99 {
struct S {
  template <class T> __device__ S(T &, int = 0);
  template <class T> __host__ S(T &, int = 0);
  template <class... Ts> __host__ explicit S(const Ts &...);
};
__host__ __device__ inline void caller(int * a) {
  S s = a;  // host: 1151 device: 1150
}
}
