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
  template <class... Ts> constexpr void f(Ts &&...);
  template <class T, typename enable_if<__is_class(T)>::type = 0> __device__ void f(T, int = 0);
  __host__ void f(Plain);
  __device__ void f(Plain);
inline void caller(Plain a) {
  f(a);  // host: 31 device: 31
}
}

namespace case1 {
struct S {
  __device__ operator int() const &&;
  __host__ operator int() const &&;
#pragma clang force_cuda_host_device begin
  __host__ __device__ operator short() &&;
#pragma clang force_cuda_host_device end
};
__device__ inline void caller(S & a) {
  int x(static_cast<S &&>(a));  // host: 43 device: 43
}
}

namespace case2 {
namespace inner {
  void f(unsigned, int = 0);
#pragma clang force_cuda_host_device begin
  __device__ void f(Narrow);
#pragma clang force_cuda_host_device end
#pragma clang force_cuda_host_device begin
  __device__ void f(const long &);
#pragma clang force_cuda_host_device end
}
#pragma clang force_cuda_host_device begin
inline void caller(Plain a) {
  inner::f(a);  // host: 53 device: 58
}
#pragma clang force_cuda_host_device end
}

namespace case3 {
struct S {
  S(int *);
};
__host__ __device__ inline void caller(int a) {
  S s{&a};  // host: 70 device: 70
}
}

namespace case4 {
  __host__ void f(Middle &&);
  __host__ void f(Middle);
  __device__ void f(Middle);
  __host__ __device__ void f(Base &&);
#pragma clang force_cuda_host_device begin
inline void caller() {
  f(Derived());  // host: ill-formed device: 80
}
#pragma clang force_cuda_host_device end
}

namespace case5 {
#pragma clang force_cuda_host_device begin
  __host__ __device__ void f(const int *);
#pragma clang force_cuda_host_device end
  __device__ void f(int *const &);
  __host__ __device__ void f(void *, int = 0);
constexpr void caller() {
  f(nullptr);  // host: ill-formed device: 93
}
}

namespace case6 {
namespace inner {
  template <Small T> __host__ __device__ void f(const T *, bool);
#pragma clang force_cuda_host_device begin
  constexpr void f(Scoped &&, Middle *);
#pragma clang force_cuda_host_device end
  void f(int, const Base *);
}
constexpr void caller(ToPointer a) {
  inner::f(Scoped::one, a);  // host: 104 device: 104
}
}

namespace case7 {
  template <class T> __device__ void f(std::initializer_list<T>);
  template <class T> __host__ void f(std::initializer_list<T>);
  __host__ void f(Middle &&);
  void f(FromBase);
constexpr void caller(Middle a) {
  f(a);  // host: 117 device: 117
}
}

namespace case8 {
struct S {
  constexpr operator int() const;
  __host__ __device__ operator double();
#pragma clang force_cuda_host_device begin
  __host__ __device__ operator short();
#pragma clang force_cuda_host_device end
  __device__ operator double() const;
  template <class T> __device__ explicit operator T() const;
};
inline void caller(S & a) {
  double x(static_cast<S &&>(a));  // host: 126 device: 126
}
}

namespace case9 {
  __host__ __device__ void f(const int &, const Base *);
inline void caller(ToEither a, const Derived * b) {
  f(a, b);  // host: 139 device: 139
}
}

namespace case10 {
struct S {
  __device__ void operator()(...) const &;
  __host__ __device__ void operator()(int) &&;
  __device__ void operator()(std::initializer_list<long>) const &;
  __host__ void operator()(std::initializer_list<long>) const & = delete;
};
#pragma clang force_cuda_host_device begin
inline void caller(S & a) {
  static_cast<S &&>(a)({1});  // host: ill-formed device: ill-formed
}
#pragma clang force_cuda_host_device end
}

namespace case11 {
  template <class T> __host__ void f(const T *, const int &);
  template <class T> __device__ void f(const T *, const int &);
inline void caller(Scoped a, const int b) {
  f(a, b);  // host: ill-formed device: ill-formed
}
}

namespace case12 {
  __host__ void f(short);
  __device__ void f(short);
  __host__ __device__ void f(unsigned);
#pragma clang force_cuda_host_device begin
inline void caller() {
  f(ToInt());  // host: 168 device: 169
}
#pragma clang force_cuda_host_device end
}

namespace case13 {
struct S {
  template <class T> constexpr void f(T &&, int = 0) &;
  template <Small T> __host__ __device__ void f(const T &) const && = delete;
  __host__ void f(long) &&;
  __device__ void f(std::initializer_list<long>) &;
};
__host__ __device__ inline void caller(S & a) {
  a.f(true);  // host: 180 device: 180
}
}

namespace case14 {
struct S {
  __host__ void f(long) const &;
  constexpr void f(long) const &&;
};
__host__ __device__ inline void caller(const S & a, int b) {
  a.f(static_cast<int &&>(b));  // host: 192 device: 192
}
}

namespace case15 {
namespace inner {
#pragma clang force_cuda_host_device begin
  template <class T> void f(T);
#pragma clang force_cuda_host_device end
  __host__ __device__ void f(int);
  template <Tiny T> __device__ void f(T);
  __device__ void f(bool);
  __host__ void f(bool);
}
constexpr void caller() {
  inner::f('c');  // host: 203 device: 206
}
}

namespace case16 {
struct S {
  template <class... Ts> __host__ __device__ S(const Ts &...);
  S(FromInt);
  template <class... Ts> S(Ts &&...);
};
#pragma clang force_cuda_host_device begin
inline void caller(int a) {
  S s{static_cast<int &&>(a)};  // host: 219 device: 219
}
#pragma clang force_cuda_host_device end
}

namespace case17 {
struct S {
  template <class... Ts> __host__ __device__ S(const Ts &...);
  template <Tiny T> __host__ __device__ S(T);
#pragma clang force_cuda_host_device begin
  __host__ S(int);
#pragma clang force_cuda_host_device end
  __host__ __device__ explicit S(const Scoped &);
};
#pragma clang force_cuda_host_device begin
inline void caller() {
  S s = Scoped::one;  // host: 230 device: 230
}
#pragma clang force_cuda_host_device end
}

namespace case18 {
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __device__ void f(T *);
  __host__ __device__ void f(Base &);
  __host__ __device__ void f(FromBase);
  __host__ void f(Derived &);
__host__ __device__ inline void caller(const Derived a) {
  f(a);  // host: 247 device: 247
}
}

namespace case19 {
struct S {
  template <class T> __host__ void f(T, int = 0) const &;
  template <class T> __device__ void f(T, int = 0) const &;
  constexpr void f(Scoped &&) const &&;
};
inline void caller(S & a) {
  static_cast<S &&>(a).f(Scoped::one);  // host: 258 device: 258
}
}

namespace case20 {
struct S {
#pragma clang force_cuda_host_device begin
  __device__ void f(const void *, const Middle *) const;
#pragma clang force_cuda_host_device end
};
__host__ __device__ inline void caller(S & a, Derived b, Derived * c) {
  a.f(&b, c);  // host: 268 device: 268
}
}

namespace case21 {
struct S {
  template <class T> constexpr bool operator*(const T &) const &&;
};
  __device__ bool operator*(S &, Middle &&);
__host__ __device__ inline void caller(S & a, Middle b) {
  a * b;  // host: ill-formed device: ill-formed
}
}

namespace case22 {
struct S {
  template <Tiny T> constexpr explicit S(T);
  __device__ S(const void *) = delete;
  template <class T> __device__ S(T) = delete;
};
__host__ __device__ inline void caller(int a) {
  S s(&a);  // host: ill-formed device: ill-formed
}
}

namespace case23 {
  template <class T, typename enable_if<__is_class(T)>::type = 0> __host__ void f(T &);
  template <class T, typename enable_if<__is_class(T)>::type = 0> __device__ void f(T &);
  __host__ __device__ void f(double &&);
  __host__ void f(...);
__global__ void caller() {
  f(plain);  // host: 300 device: 300
}
}

namespace case24 {
struct S {
#pragma clang force_cuda_host_device begin
  template <Tiny T> __device__ void f(T *);
#pragma clang force_cuda_host_device end
  template <Tiny T> constexpr void f(const T *) const;
  __device__ void f(const void *) const;
};
__host__ __device__ inline void caller(S & a) {
  a.f(nullptr);  // host: 313 device: 313
}
}

namespace case25 {
struct S {
  __host__ S(const long &);
  __device__ S(const int &, int = 0);
  __host__ S(const int &, int = 0);
  __host__ __device__ S(const int &);
#pragma clang force_cuda_host_device begin
  constexpr S(const int &&);
#pragma clang force_cuda_host_device end
};
__global__ void caller(int a) {
  S s(static_cast<int &&>(a));  // host: 327 device: 327
}
}

namespace case26 {
  __device__ void f(const Derived &);
  void f(Middle);
  __device__ void f(const Base &);
#pragma clang force_cuda_host_device begin
inline void caller() {
  f(Derived());  // host: 337 device: 336
}
#pragma clang force_cuda_host_device end
}

namespace case27 {
#pragma clang force_cuda_host_device begin
  template <class T> __device__ void f(T, const int *);
#pragma clang force_cuda_host_device end
  template <class T> __device__ void f(const T &, int *const &, ...);
  template <Tiny T> constexpr void f(T &, int *);
__host__ __device__ inline void caller(int a) {
  f(static_cast<int &&>(a), nullptr);  // host: 348 device: 350
}
}

namespace case28 {
  template <class... Ts> __host__ __device__ void f(Ts...);
  template <class T> __device__ void f(T &&);
  __host__ __device__ void f(Base &);
#pragma clang force_cuda_host_device begin
inline void caller(const Derived a) {
  f(a);  // host: 359 device: 359
}
#pragma clang force_cuda_host_device end
}

namespace case29 {
struct S {
  __device__ S(const volatile int &);
  __host__ S(const volatile int &);
};
__host__ __device__ inline void caller(const int a) {
  S s(static_cast<const int &&>(a));  // host: ill-formed device: ill-formed
}
}

namespace case30 {
struct S {
  template <class T> constexpr operator T *() const;
  __device__ operator int();
  template <class T> __host__ operator T &() const;
  template <class T> __host__ __device__ operator T() const;
};
constexpr void caller(S & a) {
  int & x(a);  // host: 382 device: 382
}
}

namespace case31 {
namespace inner {
  template <Indirect T> void f(const T *, Derived &, int = 0);
#pragma clang force_cuda_host_device begin
  __device__ void f(const int &, FromBase);
#pragma clang force_cuda_host_device end
}
#pragma clang force_cuda_host_device begin
inline void caller(Derived a) {
  inner::f(ToInt(), static_cast<Derived &&>(a));  // host: 394 device: 394
}
#pragma clang force_cuda_host_device end
}

namespace case32 {
struct S {
  template <class T> __host__ void f(T *);
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __host__ __device__ void f(T);
  __device__ void f(...) const;
};
__host__ __device__ inline void caller(S & a) {
  a.f(1u);  // host: 408 device: 408
}
}

namespace case33 {
struct S {
  constexpr S(int);
  __host__ S(...);
};
#pragma clang force_cuda_host_device begin
inline void caller(int a) {
  S s = static_cast<int &&>(a);  // host: 417 device: 417
}
#pragma clang force_cuda_host_device end
}

namespace case34 {
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __device__ void f(T &&);
  template <class T> __device__ void f(T);
#pragma clang force_cuda_host_device begin
inline void caller(const Derived a) {
  f(a);  // host: 429 device: 429
}
#pragma clang force_cuda_host_device end
}

namespace case35 {
struct S { __host__ __device__ operator int() const;
};
  template <class T> __device__ bool operator<(const S &, T &);
  __device__ bool operator<(const S &, bool);
  __host__ bool operator<(const S &, bool);
  __host__ bool operator<(S &, bool);
  __device__ bool operator<(S &, bool);
__global__ void caller(S & a, ToPointer b) {
  static_cast<S &&>(a) < b;  // host: 440 device: 440
}
}

namespace case36 {
struct S {
  __device__ bool operator+(Scoped) const;
  __host__ bool operator+(Scoped) const;
};
  __device__ bool operator+(S &, int &&);
  __host__ bool operator+(S &, int &&);
__host__ __device__ inline void caller(const S & a) {
  static_cast<const S &&>(a) + Scoped::one;  // host: 453 device: 452
}
}

namespace case37 {
struct S {
  __device__ explicit S(Base);
  __host__ __device__ S(FromBase);
};
#pragma clang force_cuda_host_device begin
inline void caller(Derived a) {
  S s = static_cast<Derived &&>(a);  // host: ill-formed device: ill-formed
}
#pragma clang force_cuda_host_device end
}

namespace case38 {
struct S {
  template <class T> constexpr bool operator<<(T) const;
};
  constexpr bool operator<<(const S &, long);
  constexpr bool operator<<(const S &, const int &);
  bool operator<<(const S &, double &&);
#pragma clang force_cuda_host_device begin
  __device__ bool operator<<(S &, double);
#pragma clang force_cuda_host_device end
__host__ __device__ inline void caller(const S & a) {
  static_cast<const S &&>(a) << narrow;  // host: 476 device: 476
}
}

namespace case39 {
struct S {
  template <class T> __host__ void f(const T &);
#pragma clang force_cuda_host_device begin
  constexpr void f(std::initializer_list<FromInt>) const;
#pragma clang force_cuda_host_device end
};
__device__ inline void caller(S & a) {
  a.f({'a', 'b'});  // host: 493 device: 493
}
}

namespace case40 {
struct S { __host__ __device__ operator int() const;
  __host__ __device__ bool operator==(char) const;
};
  template <Tiny T> __device__ bool operator==(S &, const T *);
  template <Tiny T> __host__ bool operator==(S &, const T *);
  __host__ bool operator==(S &&, unsigned);
inline void caller(S & a) {
  static_cast<S &&>(a) == 'c';  // host: ill-formed device: ill-formed
}
}

namespace case41 {
struct S {
  constexpr bool operator+(bool) const = delete;
};
  __device__ bool operator+(const S &, bool);
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> constexpr bool operator+(const S &, const T &);
  template <class T> __device__ bool operator+(const S &, const T *);
__host__ __device__ inline void caller(const S & a, ToPointer b) {
  static_cast<const S &&>(a) + b;  // host: ill-formed device: 517
}
}

namespace case42 {
  __host__ __device__ void f(Derived);
  template <Indirect T> constexpr void f(T);
inline void caller() {
  f({});  // host: 526 device: 526
}
}

namespace case43 {
namespace inner {
  __host__ void f(int);
  __device__ void f(int &&);
  template <class T> constexpr void f(T &);
  void f(const Plain &);
}
constexpr void caller(Plain a) {
  inner::f(a);  // host: 537 device: 537
}
}

namespace case44 {
  template <class... Ts> __device__ void f(Ts...);
  template <class... Ts> __host__ void f(Ts...);
inline void caller(int a) {
  f(static_cast<int &&>(a));  // host: 547 device: 547
}
}

namespace case45 {
struct S {
#pragma clang force_cuda_host_device begin
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __device__ bool operator<(std::initializer_list<T>) const;
#pragma clang force_cuda_host_device end
  __device__ bool operator<(Base);
  __host__ bool operator<(Base);
};
__host__ __device__ inline void caller(S & a, Derived b) {
  a < b;  // host: 559 device: 558
}
}

namespace case46 {
struct S {
  template <class... Ts> __host__ void operator()(Ts &&...) const;
  template <class... Ts> __device__ void operator()(Ts &&...) const;
#pragma clang force_cuda_host_device begin
  template <class T, typename enable_if<__is_class(T)>::type = 0> __host__ __device__ void operator()(std::initializer_list<T>) const;
#pragma clang force_cuda_host_device end
  __host__ __device__ void operator()(char) const;
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __host__ void operator()(T *) const;
};
#pragma clang force_cuda_host_device begin
inline void caller(S & a, long b) {
  a(b);  // host: 568 device: 569
}
#pragma clang force_cuda_host_device end
}

namespace case47 {
struct S {
  __host__ S(Middle, Middle, int = 0);
  __device__ S(Middle, Middle, int = 0);
  template <Indirect T> __device__ S(T &, FromBase);
  template <Indirect T> __host__ S(T &, FromBase);
};
inline void caller(Derived a, Derived b) {
  S s = {a, b};  // host: 585 device: 585
}
}

namespace case48 {
  template <Indirect T> __host__ __device__ void f(std::initializer_list<T>);
  __host__ void f(const Derived *);
  template <class... Ts> __device__ void f(Ts &&...);
inline void caller(Derived * a) {
  f(a);  // host: 597 device: 597
}
}

namespace case49 {
struct S {
  __device__ S(float);
};
__global__ void caller() {
  S s(1.0f);  // host: 606 device: 606
}
}

namespace case50 {
  __host__ void f(Scoped);
  __device__ void f(Scoped);
  __host__ __device__ void f(const Scoped &);
  __device__ void f(Scoped, int = 0);
#pragma clang force_cuda_host_device begin
inline void caller(Scoped a) {
  f(a);  // host: 614 device: ill-formed
}
#pragma clang force_cuda_host_device end
}

namespace case51 {
struct S {
  __host__ __device__ void f(FromInt) const &&;
};
inline void caller(const S & a, int b) {
  static_cast<const S &&>(a).f(b);  // host: 627 device: 627
}
}

namespace case52 {
struct S {
};
  bool operator<<(const S &, int &&);
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> bool operator<<(S &&, const T *);
inline void caller(S & a) {
  a << ToInt();  // host: 637 device: 637
}
}

namespace case53 {
  void f(int &&, Plain);
  __host__ __device__ void f(FromInt, long);
__global__ void caller(volatile int & a) {
  f(a, narrow);  // host: 646 device: 646
}
}

namespace case54 {
struct S {
#pragma clang force_cuda_host_device begin
  __host__ __device__ S(Pair);
#pragma clang force_cuda_host_device end
};
inline void caller() {
  S s{{}};  // host: 655 device: 655
}
}

namespace case55 {
  template <class T> __device__ void f(const T &);
  template <Indirect T> __host__ __device__ void f(T &);
  constexpr void f(int);
  __device__ void f(Scoped) = delete;
  ;
#pragma clang force_cuda_host_device begin
inline void caller(Scoped a) {
  f(a);  // host: ill-formed device: ill-formed
}
#pragma clang force_cuda_host_device end
}

namespace case56 {
struct S {
#pragma clang force_cuda_host_device begin
  __device__ operator int() const;
#pragma clang force_cuda_host_device end
  __device__ operator double() const;
#pragma clang force_cuda_host_device begin
  __device__ operator Plain() const;
#pragma clang force_cuda_host_device end
  template <class T> __host__ __device__ operator T &() const;
};
#pragma clang force_cuda_host_device begin
inline void caller(S & a) {
  long x = a;  // host: 685 device: 685
}
#pragma clang force_cuda_host_device end
}

namespace case57 {
struct S {
  template <class T> __device__ void f(T) const;
  void f(Middle) const;
};
__host__ __device__ inline void caller(S & a, Middle b) {
  a.f(b);  // host: 697 device: 696
}
}

namespace case58 {
struct S {
};
  __host__ bool operator==(const S &, unsigned);
__device__ inline void caller(S & a, Scoped b) {
  static_cast<S &&>(a) == b;  // host: ill-formed device: ill-formed
}
}

namespace case59 {
struct S {
  template <class T> __host__ __device__ explicit operator T &() const;
  template <class T> __host__ __device__ operator T() const;
  constexpr operator bool();
};
__host__ __device__ inline void caller(const S & a) {
  Derived * x(static_cast<const S &&>(a));  // host: ill-formed device: ill-formed
}
}

namespace case60 {
struct S {
#pragma clang force_cuda_host_device begin
  __device__ S(Base, Scoped &&);
#pragma clang force_cuda_host_device end
  __host__ __device__ S(FromBase, const Scoped &);
  __host__ __device__ S(Base, int);
  template <class T> S(Base, std::initializer_list<T>, ...);
  template <Indirect T> __device__ S(std::initializer_list<T>, const Scoped &) = delete;
};
inline void caller(Derived a, Scoped b) {
  S s = {static_cast<Derived &&>(a), b};  // host: 729 device: 729
}
}

namespace case61 {
  __host__ __device__ void f(const long &);
  void f(const ToInt &);
  __device__ void f(ToInt);
#pragma clang force_cuda_host_device begin
  template <class T> __host__ void f(T &&);
#pragma clang force_cuda_host_device end
inline void caller(ToInt a) {
  f(a);  // host: 744 device: 744
}
}

namespace case62 {
  __host__ __device__ void f(Scoped &&);
inline void caller() {
  f(Scoped::one);  // host: 752 device: 752
}
}

namespace case63 {
struct S {
};
  template <class T, typename enable_if<__is_class(T)>::type = 0> __device__ bool operator*(S &&, T &);
  bool operator*(const S &, const long &);
  __host__ bool operator*(const S &, int);
  __host__ bool operator*(S &&, int);
inline void caller(S & a, int b) {
  a * static_cast<int &&>(b);  // host: 763 device: 763
}
}

namespace case64 {
namespace inner {
  template <Small T> void f(const T &);
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __host__ __device__ void f(T, ...);
  constexpr void f(const FromInt &);
}
__host__ __device__ inline void caller(unsigned char a) {
  inner::f(a);  // host: 772 device: 773
}
}

namespace case65 {
  void f(const Middle *);
  template <Indirect T> constexpr void f(T &&);
#pragma clang force_cuda_host_device begin
  __host__ __device__ void f(bool);
#pragma clang force_cuda_host_device end
__global__ void caller(const Derived * a) {
  f(a);  // host: 783 device: 783
}
}

namespace case66 {
namespace inner {
  __host__ __device__ void f(Middle *, int = 0) = delete;
  template <class T> __host__ __device__ void f(T);
  __device__ void f(int, int = 0);
  __host__ __device__ void f(unsigned);
}
__host__ __device__ inline void caller() {
  inner::f(ToInt());  // host: 795 device: 795
}
}

namespace case67 {
struct S { __host__ __device__ operator int() const;
};
  __host__ __device__ bool operator*(const S &, const Middle &);
  __host__ __device__ bool operator*(S &&, Base &&);
  __host__ __device__ bool operator*(const S &, Base *);
  bool operator*(S &&, const Derived &);
__device__ inline void caller(const S & a, const Derived b) {
  a * b;  // host: 807 device: 807
}
}

namespace case68 {
struct S {
  __host__ S(std::initializer_list<FromInt>);
#pragma clang force_cuda_host_device begin
  constexpr S(Pair, int = 0);
#pragma clang force_cuda_host_device end
  __host__ S(const Pair &);
};
#pragma clang force_cuda_host_device begin
inline void caller() {
  S s({'a', 'b'});  // host: 818 device: 818
}
#pragma clang force_cuda_host_device end
}

namespace case69 {
struct S {
  __host__ void operator()(const int &) const;
  __device__ void operator()(const int &) const;
  __device__ void operator()(long);
};
__host__ __device__ inline void caller(const S & a, const int b) {
  static_cast<const S &&>(a)(b);  // host: 833 device: 834
}
}

namespace case70 {
struct S {
#pragma clang force_cuda_host_device begin
  __device__ void f(const FromInt &);
#pragma clang force_cuda_host_device end
  __host__ void f(long);
  __device__ void f(long);
};
constexpr void caller(S & a) {
  a.f(1L);  // host: 847 device: 848
}
}

namespace case71 {
  __host__ void f(...);
  template <Tiny T> __host__ __device__ void f(T);
__device__ inline void caller(ToPointer a) {
  f(a);  // host: 857 device: 857
}
}

namespace case72 {
namespace inner {
  __device__ void f(DeviceFromInt);
  __host__ void f(DeviceFromInt);
  __device__ void f(const FromInt &);
  template <class T> __host__ void f(T *);
}
inline void caller() {
  inner::f('c');  // host: ill-formed device: ill-formed
}
}

namespace case73 {
struct S {
  template <class... Ts> __device__ void f(Ts...) const;
  template <class... Ts> __host__ void f(Ts...) const;
  template <Tiny T> void f(T) const;
};
inline void caller(S & a, float b) {
  a.f(b);  // host: 878 device: 878
}
}

namespace case74 {
struct S {
  template <class T> __host__ operator T &() const &&;
  template <class T> __device__ operator T &() const &&;
};
__global__ void caller(S & a) {
  Derived & x = static_cast<S &&>(a);  // host: 889 device: 889
}
}

namespace case75 {
struct S {
  template <Indirect T> __device__ void f(T *) &;
  template <Tiny T> constexpr void f(T) &&;
};
#pragma clang force_cuda_host_device begin
inline void caller(const S & a, Scoped b) {
  static_cast<const S &&>(a).f(b);  // host: ill-formed device: ill-formed
}
#pragma clang force_cuda_host_device end
}

namespace case76 {
struct S { __host__ __device__ operator int() const;
  __host__ bool operator<(long) &;
};
  template <class T> __host__ bool operator<(const S &, T &&);
  template <class T> __device__ bool operator<(const S &, T &&);
__global__ void caller(S & a) {
  a < 1u;  // host: 913 device: 913
}
}

namespace case77 {
struct S {
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __device__ explicit S(const T &) = delete;
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __host__ S(const T &);
  S(const Base *);
  __host__ __device__ S(Derived *);
};
__host__ __device__ inline void caller(Derived * a) {
  S s{a};  // host: 924 device: 924
}
}

namespace case78 {
struct S {
  template <class... Ts> __host__ __device__ void operator()(bool, Ts &&...) &&;
  template <class T> __device__ void operator()(char, T) &;
  template <class T> __host__ void operator()(char, T) &;
#pragma clang force_cuda_host_device begin
  __host__ void operator()(long, const Base &) &;
#pragma clang force_cuda_host_device end
  __host__ __device__ void operator()(const int &, Middle &&) const &;
};
constexpr void caller(S & a, long b) {
  a(b, Derived());  // host: ill-formed device: ill-formed
}
}

namespace case79 {
struct S {
  template <class T> __host__ explicit S(T, int = 0);
  template <class T> __device__ S(T, int = 0);
  __device__ explicit S(const Scoped &);
};
__device__ inline void caller() {
  S s(Scoped::one);  // host: 950 device: 950
}
}

namespace case80 {
struct S {
#pragma clang force_cuda_host_device begin
  __device__ bool operator*(bool) &&;
#pragma clang force_cuda_host_device end
};
  constexpr bool operator*(const S &, Plain);
  constexpr bool operator*(S &&, int &&);
__host__ __device__ inline void caller(const S & a) {
  static_cast<const S &&>(a) * plain;  // host: 963 device: 963
}
}

namespace case81 {
  __host__ __device__ void f(void *, Base);
  void f(const void *, Base, int = 0);
__host__ __device__ inline void caller(Derived a) {
  f(&a, Derived());  // host: 971 device: 971
}
}

namespace case82 {
  __host__ void f(const int *, int);
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __host__ __device__ void f(void *, T &&);
  template <class T> __host__ __device__ void f(void *, T);
  __host__ __device__ void f(bool, std::initializer_list<long>);
inline void caller(const int * a) {
  f(a, {1, 2});  // host: 982 device: 982
}
}

namespace case83 {
namespace inner {
#pragma clang force_cuda_host_device begin
  template <class... Ts> __host__ __device__ void f(const Ts &...);
#pragma clang force_cuda_host_device end
}
constexpr void caller(Derived a) {
  inner::f(static_cast<Derived &&>(a));  // host: 991 device: 991
}
}

namespace case84 {
struct S {
  __host__ void f(const int &&) const &&;
  __device__ void f(const int &&) const &&;
};
#pragma clang force_cuda_host_device begin
inline void caller(S & a, const int b) {
  a.f(static_cast<const int &&>(b));  // host: ill-formed device: ill-formed
}
#pragma clang force_cuda_host_device end
}

namespace case85 {
  template <Small T> constexpr void f(const T *);
  template <class T> __host__ void f(T &);
  template <class T> __device__ void f(T &);
  template <class T, typename enable_if<__is_class(T)>::type = 0> __host__ __device__ void f(const T *);
__device__ inline void caller() {
  f(Scoped::one);  // host: ill-formed device: ill-formed
}
}

namespace case86 {
struct S {
  template <class T> constexpr operator T &() &&;
  __host__ explicit operator long() const &;
  __device__ operator long() const &;
  __device__ operator int() const &&;
  __host__ operator int() const &&;
};
__host__ __device__ inline void caller(S & a) {
  const int & x = a;  // host: 1025 device: 1025
}
}

namespace case87 {
struct S {
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __device__ bool operator<<(T) const;
};
__device__ inline void caller(S & a) {
  static_cast<S &&>(a) << 1L;  // host: 1036 device: 1036
}
}

namespace case88 {
  template <class... Ts> void f(Ts...);
__host__ __device__ inline void caller() {
  f(Scoped::one);  // host: 1044 device: 1044
}
}

namespace case89 {
struct S { __host__ __device__ operator int() const;
  bool operator<(short);
  template <class T> bool operator<(T) const;
  __device__ bool operator<(bool) const;
  __host__ bool operator<(bool) const;
};
__host__ __device__ inline void caller(const S & a) {
  a < true;  // host: 1055 device: 1054
}
}

namespace case90 {
struct S {
  __host__ S(FromInt);
  __device__ explicit S(FromInt);
  explicit S(int);
};
__host__ __device__ inline void caller() {
  S s{{1, 2}};  // host: ill-formed device: ill-formed
}
}

namespace case91 {
  __device__ void f(...);
  template <class T> __host__ __device__ void f(T *);
#pragma clang force_cuda_host_device begin
  constexpr void f(const long &);
#pragma clang force_cuda_host_device end
__device__ inline void caller(const int a) {
  f(a);  // host: 1077 device: 1077
}
}

namespace case92 {
struct S {
  __host__ void f(const ToInt &, ...) const;
  __device__ void f(const ToInt &, ...) const;
  __device__ void f(long, Narrow);
  __host__ __device__ void f(short, double &&) const;
};
constexpr void caller(S & a, ToEither b) {
  a.f(b, narrow);  // host: 1088 device: 1088
}
}

namespace case93 {
struct S { __host__ __device__ operator int() const;
  __host__ __device__ bool operator+(Scoped);
};
  __host__ __device__ bool operator+(const S &, Scoped);
__host__ __device__ inline void caller(S & a, Scoped b) {
  static_cast<S &&>(a) + b;  // host: 1098 device: 1098
}
}

namespace case94 {
struct S { __host__ __device__ operator int() const;
  __host__ bool operator<<(const Derived &) const;
};
  template <class T> constexpr bool operator<<(S &&, std::initializer_list<T>);
  template <Small T> __device__ bool operator<<(S &&, T &&);
__host__ __device__ inline void caller(const S & a, Middle b) {
  a << b;  // host: ill-formed device: ill-formed
}
}

namespace case95 {
struct S {
  __device__ bool operator<(int &&) const;
  template <class T> __device__ bool operator<(T &&) const;
  template <class T> __host__ bool operator<(T &&) const;
};
  bool operator<(S &, FromInt);
#pragma clang force_cuda_host_device begin
inline void caller(S & a) {
  a < 1;  // host: ill-formed device: 1119
}
#pragma clang force_cuda_host_device end
}

namespace case96 {
struct S {
  __host__ __device__ S(short);
};
inline void caller(short a) {
  S s = a;  // host: 1133 device: 1133
}
}

namespace case97 {
struct S {
  __host__ __device__ void f(bool) const;
  __device__ void f(const Middle *) const;
  __host__ __device__ void f(Base *);
};
__device__ inline void caller(S & a, const Derived * b) {
  static_cast<S &&>(a).f(b);  // host: 1143 device: 1143
}
}

namespace case98 {
  __host__ __device__ void f(const void *);
#pragma clang force_cuda_host_device begin
inline void caller(int * a) {
  f(a);  // host: 1152 device: 1152
}
#pragma clang force_cuda_host_device end
}

namespace case99 {
  void f(double, int *);
#pragma clang force_cuda_host_device begin
  void f(double &&, Scoped &&);
#pragma clang force_cuda_host_device end
#pragma clang force_cuda_host_device begin
  void f(double, Scoped &);
#pragma clang force_cuda_host_device end
__global__ void caller(Scoped a) {
  f(plain, a);  // host: 1166 device: 1166
}
}
