// flags: -std=c++20 -fgpu-exclude-wrong-side-overloads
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
  template <class T> __host__ __device__ void f(T);
#pragma clang force_cuda_host_device begin
inline void caller(unsigned char a) {
  f(a);  // host: 29 device: 29
}
#pragma clang force_cuda_host_device end
}

namespace case1 {
struct S {
  __host__ __device__ S(unsigned);
  template <class T> constexpr S(T);
};
__global__ void caller() {
  S s{plain};  // host: 40 device: 40
}
}

namespace case2 {
namespace inner {
  template <class T> __host__ void f(const T *);
#pragma clang force_cuda_host_device begin
  __host__ void f(float, int = 0);
#pragma clang force_cuda_host_device end
  void f(int);
}
__global__ void caller() {
  inner::f(ToInt());  // host: 51 device: 51
}
}

namespace case3 {
struct S {
  __device__ void f(const int &);
  __host__ void f(const int &);
  __host__ void f(double, int = 0) const;
  __device__ void f(double, int = 0) const;
  __device__ void f(int &&) const;
};
#pragma clang force_cuda_host_device begin
inline void caller(S & a) {
  a.f(0);  // host: 63 device: ill-formed
}
#pragma clang force_cuda_host_device end
}

namespace case4 {
  __device__ void f(const Pair &);
  __host__ void f(const Pair &);
  __host__ void f(FromInt);
  constexpr void f(const long &);
constexpr void caller() {
  f({1, 2});  // host: 77 device: 76
}
}

namespace case5 {
struct S {
  template <class... Ts> __host__ __device__ void operator()(long, Ts &&...) const;
  void operator()(Scoped &&, Base &) const;
  __host__ __device__ void operator()(const long &, FromBase);
  __host__ __device__ void operator()(const volatile int &, Middle);
};
constexpr void caller(const S & a, int b, Derived c) {
  static_cast<const S &&>(a)(static_cast<int &&>(b), c);  // host: 87 device: 87
}
}

namespace case6 {
struct S {
  __host__ operator Base() const &;
  __device__ operator const Base &() &;
  template <class T> constexpr explicit operator T() const &;
};
constexpr void caller(const S & a) {
  Derived & x = a;  // host: ill-formed device: ill-formed
}
}

namespace case7 {
  __device__ void f(...);
  __host__ void f(...);
  template <Small T> __host__ __device__ void f(T &);
__global__ void caller(Narrow a) {
  f(a);  // host: 111 device: 111
}
}

namespace case8 {
struct S {
  __host__ S(double &&);
  __device__ S(double &&);
  S(FromInt);
};
__global__ void caller(float a) {
  S s(a);  // host: 120 device: 120
}
}

namespace case9 {
struct S {
#pragma clang force_cuda_host_device begin
  __host__ __device__ void operator()(Base, int = 0) const;
#pragma clang force_cuda_host_device end
  template <Small T> __device__ void operator()(const T &, int = 0) const;
};
constexpr void caller(const S & a) {
  static_cast<const S &&>(a)(Derived());  // host: 131 device: 133
}
}

namespace case10 {
struct S {
  __host__ S(double, void *);
  __device__ S(double, void *);
  template <Indirect T> __device__ S(bool, const T &);
  template <Indirect T> __host__ S(bool, const T &);
};
inline void caller(ToEither a, Derived b) {
  S s(a, &b);  // host: 145 device: 145
}
}

namespace case11 {
  __device__ void f(long);
  void f(bool);
  __device__ void f(...);
__global__ void caller() {
  f(ToInt());  // host: 153 device: 153
}
}

namespace case12 {
struct S { __host__ __device__ operator int() const;
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __device__ bool operator<<(const T *) const;
  __host__ __device__ bool operator<<(int);
};
__host__ __device__ inline void caller(S & a, volatile int & b) {
  static_cast<S &&>(a) << b;  // host: 164 device: 164
}
}

namespace case13 {
  template <Small T> __host__ __device__ void f(T);
  __host__ __device__ void f(const int &);
  __device__ void f(int &&);
  void f(void *);
inline void caller(const int a) {
  f(a);  // host: 173 device: 173
}
}

namespace case14 {
  __host__ void f(Scoped, const ToInt &);
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __host__ void f(Scoped, T *);
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __device__ void f(Scoped, T *);
__host__ __device__ inline void caller(ToInt a) {
  f(Scoped::one, a);  // host: 182 device: 182
}
}

namespace case15 {
struct S {
  __host__ __device__ void operator()(Base, Derived &) const;
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __device__ void operator()(T, Middle &&) const;
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __host__ void operator()(T, Middle &&) const;
  template <class T> __host__ void operator()(T &&, Middle &&, int = 0) const;
  template <class T> __device__ void operator()(T &&, Middle &&, int = 0) const;
};
constexpr void caller(S & a, Derived b, Derived c) {
  static_cast<S &&>(a)(static_cast<Derived &&>(b), static_cast<Derived &&>(c));  // host: 195 device: 196
}
}

namespace case16 {
struct S {
  __host__ void f(DeviceFromInt, Narrow) const;
  __device__ void f(float, unsigned);
  __host__ void f(float, unsigned);
};
inline void caller(const S & a, long b, Narrow c) {
  a.f(b, c);  // host: ill-formed device: ill-formed
}
}

namespace case17 {
  __host__ void f(char, int = 0);
  constexpr void f(const int *);
__host__ __device__ inline void caller(short a) {
  f(a);  // host: 215 device: 215
}
}

namespace case18 {
struct S {
};
  template <class T> constexpr bool operator+(S &&, T *) = delete;
  template <class T> __host__ bool operator+(const S &, const T &);
  template <class T> __device__ bool operator+(const S &, const T &);
__device__ inline void caller(const S & a, const Derived * b) {
  static_cast<const S &&>(a) + b;  // host: 227 device: 227
}
}

namespace case19 {
struct S {
  __host__ __device__ operator long() &;
  __device__ operator int() &&;
  constexpr operator double() &;
};
constexpr void caller(S & a) {
  short x(static_cast<S &&>(a));  // host: 236 device: 236
}
}

namespace case20 {
  constexpr void f(const volatile int *);
  void f(int *);
  __device__ void f(void *);
  __host__ void f(void *);
__device__ inline void caller(int (&a)[2]) {
  f(a);  // host: 245 device: 245
}
}

namespace case21 {
struct S {
  __host__ __device__ bool operator+(const int &) const = delete;
  template <class T, typename enable_if<!__is_class(T)>::type = 0> constexpr bool operator+(T) const;
  template <class T> __host__ __device__ bool operator+(T);
#pragma clang force_cuda_host_device begin
  __device__ bool operator+(int &) const;
#pragma clang force_cuda_host_device end
};
constexpr void caller(S & a, int b) {
  a + static_cast<int &&>(b);  // host: 258 device: 258
}
}

namespace case22 {
struct S {
#pragma clang force_cuda_host_device begin
  template <class T> __device__ operator T *() const;
#pragma clang force_cuda_host_device end
  __host__ operator Middle &();
};
inline void caller(S & a) {
  Middle & x = a;  // host: 273 device: 273
}
}

namespace case23 {
namespace inner {
  constexpr void f(const Middle &);
  template <class... Ts> __device__ void f(Ts...);
}
__global__ void caller(Derived a) {
  inner::f(static_cast<Derived &&>(a));  // host: 283 device: 283
}
}

namespace case24 {
struct S {
  __device__ S(const Derived *);
  __host__ S(const Derived *);
};
__host__ __device__ inline void caller(Derived a) {
  S s = &a;  // host: 293 device: 292
}
}

namespace case25 {
struct S {
  __device__ bool operator<<(const volatile int *) const;
  constexpr bool operator<<(bool);
  __device__ bool operator<<(const void *) const;
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __host__ bool operator<<(const T *) const;
};
constexpr void caller(const S & a) {
  static_cast<const S &&>(a) << 0;  // host: ill-formed device: ill-formed
}
}

namespace case26 {
struct S {
  __device__ S(const int &);
  template <class... Ts> __host__ __device__ S(Ts &&...);
#pragma clang force_cuda_host_device begin
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __host__ __device__ S(const T &, ...);
#pragma clang force_cuda_host_device end
  __host__ S(bool);
  __device__ S(bool);
};
#pragma clang force_cuda_host_device begin
inline void caller(Narrow a) {
  S s(a);  // host: 315 device: 315
}
#pragma clang force_cuda_host_device end
}

namespace case27 {
struct S {
};
  __device__ bool operator*(const S &, Base &&);
  __host__ bool operator*(const S &, Base &&);
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __host__ bool operator*(S &, T);
constexpr void caller(S & a) {
  a * Derived();  // host: 333 device: 332
}
}

namespace case28 {
struct S {
  __host__ void f(const volatile int *) const;
  __device__ void f(const volatile int *) const;
#pragma clang force_cuda_host_device begin
  __host__ __device__ void f(void *, int = 0) const;
#pragma clang force_cuda_host_device end
  template <class T> __device__ void f(const T *) const;
};
constexpr void caller(const S & a, int b) {
  static_cast<const S &&>(a).f(&b);  // host: 342 device: 347
}
}

namespace case29 {
  __device__ void f(float, long);
  __host__ void f(float, long) = delete;
  ;
#pragma clang force_cuda_host_device begin
inline void caller(long a) {
  f(narrow, a);  // host: ill-formed device: 355
}
#pragma clang force_cuda_host_device end
}

namespace case30 {
  template <class... Ts> __device__ void f(const Ts &...);
  template <class... Ts> __host__ void f(const Ts &...);
  template <class T> __host__ __device__ void f(T *, ...);
constexpr void caller() {
  f(nullptr);  // host: 367 device: 366
}
}

namespace case31 {
struct S {
#pragma clang force_cuda_host_device begin
  __host__ void f(const volatile int *, Scoped &&) const;
#pragma clang force_cuda_host_device end
#pragma clang force_cuda_host_device begin
  __host__ __device__ void f(int *const &, Scoped);
#pragma clang force_cuda_host_device end
#pragma clang force_cuda_host_device begin
  constexpr void f(int *, Scoped &&) const;
#pragma clang force_cuda_host_device end
};
__global__ void caller(S & a, int (&b)[2], Scoped c) {
  static_cast<S &&>(a).f(b, c);  // host: 380 device: 380
}
}

namespace case32 {
  __device__ void f(FromInt, ...);
  __device__ void f(long, int *const &);
  __device__ void f(std::initializer_list<int>, int *);
#pragma clang force_cuda_host_device begin
  __device__ void f(std::initializer_list<FromInt>, int *const &);
#pragma clang force_cuda_host_device end
  void f(long, const void *);
__host__ __device__ inline void caller(int a) {
  f({}, &a);  // host: 396 device: 394
}
}

namespace case33 {
namespace inner {
  constexpr void f(short, int);
  __device__ void f(float, int &&);
  __host__ void f(float, int &&);
  template <class T, typename enable_if<!__is_class(T)>::type = 0> constexpr void f(double &&, T &) = delete;
}
__host__ __device__ inline void caller(ToInt a, int b) {
  inner::f(a, b);  // host: 406 device: 406
}
}

namespace case34 {
struct S {
  __device__ void f(Scoped &) const = delete;
  __host__ void f(Scoped &) const;
  template <class T> __host__ void f(T) const;
};
inline void caller(S & a) {
  static_cast<S &&>(a).f(Scoped::one);  // host: 420 device: 420
}
}

namespace case35 {
namespace inner {
  __host__ void f(int);
}
__host__ __device__ inline void caller(int a) {
  inner::f(static_cast<int &&>(a));  // host: 429 device: 429
}
}

namespace case36 {
  template <class... Ts> __host__ void f(ToInt, Ts...);
  __host__ __device__ void f(Narrow, void *);
  constexpr void f(bool, int *);
  __device__ void f(int, bool);
__global__ void caller(ToEither a, const int * b) {
  f(a, b);  // host: 440 device: 440
}
}

namespace case37 {
  template <Tiny T> constexpr void f(T &&);
  void f(const long &);
  template <class T> __host__ void f(T);
  template <class T> __host__ __device__ void f(std::initializer_list<T>);
__global__ void caller(unsigned char a) {
  f(a);  // host: 447 device: 447
}
}

namespace case38 {
struct S {
  constexpr S(double);
};
__host__ __device__ inline void caller(Plain a) {
  S s = a;  // host: 458 device: 458
}
}

namespace case39 {
#pragma clang force_cuda_host_device begin
  constexpr void f(char, ...);
#pragma clang force_cuda_host_device end
  __host__ void f(const Scoped &, const Derived *);
  __device__ void f(const Scoped &, const Derived *);
  void f(Scoped &, long);
#pragma clang force_cuda_host_device begin
  __device__ void f(const Scoped &, bool);
#pragma clang force_cuda_host_device end
#pragma clang force_cuda_host_device begin
inline void caller(Scoped a, ToPointer b) {
  f(a, b);  // host: 469 device: 470
}
#pragma clang force_cuda_host_device end
}

namespace case40 {
struct S {
  __device__ void f(double &&, void *) const;
  __host__ __device__ void f(short, void *) const;
  __host__ void f(DeviceFromInt, const volatile int *);
  __device__ void f(DeviceFromInt, const volatile int *);
};
constexpr void caller(const S & a, int b) {
  a.f(1.0f, &b);  // host: 485 device: 484
}
}

namespace case41 {
struct S { __host__ __device__ operator int() const;
};
  template <class T, typename enable_if<!__is_class(T)>::type = 0> bool operator<(S &&, const T *);
  template <Indirect T> __device__ bool operator<(const S &, T) = delete;
  ;
#pragma clang force_cuda_host_device begin
  constexpr bool operator<(const S &, int);
#pragma clang force_cuda_host_device end
inline void caller(S & a, const int b) {
  a < b;  // host: 501 device: 501
}
}

namespace case42 {
  template <class T> void f(T &&);
  __host__ void f(int);
  __device__ void f(int);
constexpr void caller(Plain a) {
  f(a);  // host: 509 device: 511
}
}

namespace case43 {
struct S {
};
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __host__ bool operator==(S &&, std::initializer_list<T>);
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __device__ bool operator==(S &&, std::initializer_list<T>);
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __device__ bool operator==(const S &, T &&);
#pragma clang force_cuda_host_device begin
inline void caller(const S & a) {
  static_cast<const S &&>(a) == nullptr;  // host: 522 device: 522
}
#pragma clang force_cuda_host_device end
}

namespace case44 {
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __device__ void f(T);
  template <class T> __host__ __device__ void f(T &);
  __device__ void f(const Derived &);
  __host__ void f(const Derived &);
  template <Small T> __device__ void f(T *);
#pragma clang force_cuda_host_device begin
inline void caller(Middle a) {
  f(a);  // host: 532 device: 532
}
#pragma clang force_cuda_host_device end
}

namespace case45 {
  __device__ void f(const Base &);
  void f(const Derived &);
#pragma clang force_cuda_host_device begin
inline void caller() {
  f(Derived());  // host: 545 device: 544
}
#pragma clang force_cuda_host_device end
}

namespace case46 {
  template <Tiny T> __host__ void f(const T *);
  template <class T> __host__ void f(T) = delete;
  template <class T> __device__ void f(T);
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __device__ void f(T *);
#pragma clang force_cuda_host_device begin
inline void caller() {
  f({});  // host: ill-formed device: ill-formed
}
#pragma clang force_cuda_host_device end
}

namespace case47 {
struct S {
  template <class... Ts> __host__ void f(Base &, Ts &&...) const;
#pragma clang force_cuda_host_device begin
  constexpr void f(const Middle &, long, int = 0);
#pragma clang force_cuda_host_device end
  __device__ void f(FromBase, const int &) const;
  __host__ void f(FromBase, const int &) const;
};
__global__ void caller(const S & a, const Derived b) {
  a.f(b, {});  // host: 571 device: 571
}
}

namespace case48 {
struct S {
  __host__ operator Derived *() const;
  __device__ operator Middle *() const;
#pragma clang force_cuda_host_device begin
  __host__ __device__ operator bool() const;
#pragma clang force_cuda_host_device end
};
constexpr void caller(const S & a) {
  bool x(static_cast<const S &&>(a));  // host: 584 device: 584
}
}

namespace case49 {
struct S { __host__ __device__ operator int() const;
  constexpr bool operator+(bool) const &;
};
  __host__ __device__ bool operator+(const S &, int);
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __host__ __device__ bool operator+(S &&, T *) = delete;
constexpr void caller(S & a, ToEither b) {
  static_cast<S &&>(a) + b;  // host: 596 device: ill-formed
}
}

namespace case50 {
struct S { __host__ __device__ operator int() const;
};
#pragma clang force_cuda_host_device begin
  __host__ __device__ bool operator<<(S &&, int *const &);
#pragma clang force_cuda_host_device end
  __device__ bool operator<<(const S &, void *);
__global__ void caller(S & a) {
  static_cast<S &&>(a) << nullptr;  // host: 607 device: 607
}
}

namespace case51 {
struct S {
  constexpr explicit S(int, Base &);
#pragma clang force_cuda_host_device begin
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __host__ __device__ S(const T &, Derived);
#pragma clang force_cuda_host_device end
};
#pragma clang force_cuda_host_device begin
inline void caller() {
  S s(Scoped::one, Derived());  // host: ill-formed device: ill-formed
}
#pragma clang force_cuda_host_device end
}

namespace case52 {
  __host__ __device__ void f(const FromInt &, bool);
__host__ __device__ inline void caller(short a, Derived b) {
  f(a, &b);  // host: 630 device: 630
}
}

namespace case53 {
  __host__ __device__ void f(const Base *);
  __device__ void f(const Middle *, int = 0);
  template <Indirect T> __host__ void f(const T &);
  template <Indirect T> __device__ void f(const T &);
__device__ inline void caller(Derived a) {
  f(&a);  // host: 640 device: 640
}
}

namespace case54 {
struct S {
  __host__ __device__ S(const int &);
#pragma clang force_cuda_host_device begin
  S(unsigned);
#pragma clang force_cuda_host_device end
  __host__ __device__ S(long);
  template <class T> __device__ S(const T &);
};
inline void caller() {
  S s(plain);  // host: 648 device: 648
}
}

namespace case55 {
struct S {
  void operator()(bool, const Scoped &) &&;
#pragma clang force_cuda_host_device begin
  template <class... Ts> __host__ __device__ void operator()(FromBase, const Ts &...) const &;
#pragma clang force_cuda_host_device end
  __host__ void operator()(const int (&)[2], Scoped &&) &;
  __device__ void operator()(Base, int) const &;
  template <class T> __host__ __device__ void operator()(T, Scoped) &&;
};
__host__ __device__ inline void caller(const S & a, Middle b, Scoped c) {
  a(b, c);  // host: 664 device: 664
}
}

namespace case56 {
struct S {
  __host__ __device__ operator bool();
#pragma clang force_cuda_host_device begin
  __device__ operator Middle *() const;
#pragma clang force_cuda_host_device end
  __host__ __device__ operator Derived *() const;
};
__global__ void caller(const S & a) {
  Middle * x = a;  // host: 679 device: 679
}
}

namespace case57 {
namespace inner {
  template <class T> __device__ void f(T) = delete;
  template <class T> __host__ void f(T) = delete;
}
__device__ inline void caller(Narrow a) {
  inner::f(a);  // host: ill-formed device: ill-formed
}
}

namespace case58 {
struct S {
  __device__ void f(Scoped &&) &&;
  __host__ void f(Scoped &&) &&;
};
__host__ __device__ inline void caller(S & a) {
  a.f(Scoped::one);  // host: ill-formed device: ill-formed
}
}

namespace case59 {
#pragma clang force_cuda_host_device begin
  template <class T> __host__ void f(const Scoped &, const T &, int = 0);
#pragma clang force_cuda_host_device end
  __device__ void f(Scoped &, const int (&)[2]);
  __device__ void f(Scoped, const Pair &);
  __device__ void f(Scoped &, FromInt);
__device__ inline void caller() {
  f(Scoped::one, {});  // host: 713 device: 713
}
}

namespace case60 {
struct S {
  operator const Base *() &&;
  __host__ operator Middle *() const &;
};
#pragma clang force_cuda_host_device begin
inline void caller(S & a) {
  const Base * x(a);  // host: 723 device: 723
}
#pragma clang force_cuda_host_device end
}

namespace case61 {
namespace inner {
  __host__ void f(const Derived &);
}
__host__ __device__ inline void caller(Derived a) {
  inner::f(static_cast<Derived &&>(a));  // host: 734 device: 734
}
}

namespace case62 {
struct S {
  template <Tiny T> constexpr void f(T &&) const;
  __host__ __device__ void f(Middle *, int = 0) const;
};
__global__ void caller(S & a, Derived * b) {
  a.f(b);  // host: 744 device: 744
}
}

namespace case63 {
#pragma clang force_cuda_host_device begin
  __device__ void f(FromInt);
#pragma clang force_cuda_host_device end
  __host__ __device__ void f(int &);
  __device__ void f(const int &&);
#pragma clang force_cuda_host_device begin
inline void caller(int a) {
  f(a);  // host: 755 device: 755
}
#pragma clang force_cuda_host_device end
}

namespace case64 {
struct S { __host__ __device__ operator int() const;
};
#pragma clang force_cuda_host_device begin
  constexpr bool operator*(const S &, FromInt) = delete;
  ;
#pragma clang force_cuda_host_device end
__device__ inline void caller(S & a) {
  a * 1.0;  // host: ill-formed device: ill-formed
}
}

namespace case65 {
struct S {
  __host__ S(unsigned);
  __device__ S(...);
};
__device__ inline void caller(ToInt a) {
  S s(a);  // host: 779 device: 779
}
}

namespace case66 {
  constexpr void f(double, int = 0);
  template <class... Ts> void f(const Ts &...);
  __device__ void f(long);
__device__ inline void caller(Narrow a) {
  f(a);  // host: 789 device: 789
}
}

namespace case67 {
struct S {
  __host__ void operator()(void *) const;
  __device__ void operator()(const Base *) const;
  template <Tiny T> constexpr void operator()(T) = delete;
};
__host__ __device__ inline void caller(S & a, const Derived * b) {
  a(b);  // host: 798 device: 798
}
}

namespace case68 {
struct S {
  __device__ bool operator<(FromInt) const &&;
  __host__ bool operator<(FromInt) const &&;
};
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __device__ bool operator<(S &, T &&);
__host__ __device__ inline void caller(S & a, const int b) {
  static_cast<S &&>(a) < b;  // host: 809 device: 808
}
}

namespace case69 {
  __host__ __device__ void f(Scoped &&);
  __device__ void f(...);
#pragma clang force_cuda_host_device begin
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __device__ void f(T &);
#pragma clang force_cuda_host_device end
#pragma clang force_cuda_host_device begin
  template <class T> void f(const T *, int = 0);
#pragma clang force_cuda_host_device end
__host__ __device__ inline void caller(Scoped a) {
  f(a);  // host: 819 device: 819
}
}

namespace case70 {
struct S {
#pragma clang force_cuda_host_device begin
  __host__ __device__ operator int &() const;
#pragma clang force_cuda_host_device end
  __device__ operator int() const;
  __host__ operator int() const;
};
inline void caller(const S & a) {
  const int & x(a);  // host: 834 device: 834
}
}

namespace case71 {
  __device__ void f(short);
  __host__ __device__ void f(long long);
__device__ inline void caller(short a) {
  f(a);  // host: 845 device: 845
}
}

namespace case72 {
struct S {
  __host__ void f(void *);
  constexpr void f(const Base *);
  template <Indirect T> constexpr void f(T &&) const;
  template <class T> __device__ void f(T) const;
};
__global__ void caller(const S & a, ToPointer b) {
  static_cast<const S &&>(a).f(b);  // host: 857 device: 857
}
}

namespace case73 {
  __device__ void f(std::initializer_list<long>) = delete;
__host__ __device__ inline void caller() {
  f({});  // host: ill-formed device: ill-formed
}
}

namespace case74 {
struct S {
  __host__ __device__ void operator()(const int (&)[2], const int &&) const &;
  __device__ void operator()(std::initializer_list<int>, FromInt) &&;
};
inline void caller(S & a, int b) {
  static_cast<S &&>(a)({'a', 'b'}, static_cast<int &&>(b));  // host: 873 device: 873
}
}

namespace case75 {
struct S {
  __host__ __device__ S(double &&);
  template <Small T> __host__ __device__ explicit S(std::initializer_list<T>);
};
#pragma clang force_cuda_host_device begin
inline void caller() {
  S s = plain;  // host: 883 device: 883
}
#pragma clang force_cuda_host_device end
}

namespace case76 {
namespace inner {
  template <class T> __device__ void f(std::initializer_list<T>);
  template <Tiny T> __host__ __device__ void f(const T *);
  template <Indirect T> void f(std::initializer_list<T>);
}
__device__ inline void caller(Middle a) {
  inner::f(a);  // host: ill-formed device: ill-formed
}
}

namespace case77 {
  constexpr void f(std::initializer_list<long>, Derived);
  __host__ void f(FromInt, Middle);
  template <class T> __host__ __device__ void f(T &, Middle);
constexpr void caller() {
  f({1}, Derived());  // host: 905 device: 905
}
}

namespace case78 {
struct S {
  __device__ void operator()(long);
  __host__ void operator()(long);
#pragma clang force_cuda_host_device begin
  __host__ void operator()(const long &) const;
#pragma clang force_cuda_host_device end
};
__global__ void caller(S & a) {
  a('c');  // host: 915 device: 915
}
}

namespace case79 {
struct S {
  __host__ explicit S(const int (&)[2], int = 0);
  __device__ S(const int (&)[2], int = 0);
  __device__ S(const long (&)[3]);
  template <class T, typename enable_if<!__is_class(T)>::type = 0> constexpr S(std::initializer_list<T>);
};
__global__ void caller() {
  S s = {1};  // host: 931 device: 931
}
}

namespace case80 {
struct S { __host__ __device__ operator int() const;
  __device__ bool operator<<(const Middle &) const;
  __host__ bool operator<<(const Middle &) const;
};
  template <class T> __device__ bool operator<<(const S &, const T *);
__host__ __device__ inline void caller(const S & a, Middle b) {
  a << b;  // host: 941 device: 940
}
}

namespace case81 {
  template <class T, typename enable_if<!__is_class(T)>::type = 0> constexpr void f(const long &, std::initializer_list<T>) = delete;
  template <class... Ts> void f(int, Ts &&...);
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __host__ __device__ void f(T &&, const int *, int = 0);
  constexpr void f(long, int *);
#pragma clang force_cuda_host_device begin
inline void caller(const int a, int (&b)[2]) {
  f(a, b);  // host: 951 device: 951
}
#pragma clang force_cuda_host_device end
}

namespace case82 {
  template <class T> __device__ void f(const T *, int *);
  constexpr void f(int *, const int *);
  __device__ void f(const int *, decltype(nullptr));
inline void caller(int (&a)[2]) {
  f(a, 0);  // host: 963 device: 963
}
}

namespace case83 {
struct S {
  template <class T> __host__ S(T, const int (&)[2]);
  template <class T> __device__ S(T, const int (&)[2]);
  __device__ S(int, int) = delete;
};
__host__ __device__ inline void caller(Narrow a) {
  S s(a, {1});  // host: 972 device: 973
}
}

namespace case84 {
struct S {
  __device__ bool operator==(Base &&);
#pragma clang force_cuda_host_device begin
  __host__ __device__ bool operator==(Base &) const;
#pragma clang force_cuda_host_device end
};
  __device__ bool operator==(const S &, const Base &);
  __host__ bool operator==(const S &, const Base &);
__device__ inline void caller(S & a, Derived b) {
  static_cast<S &&>(a) == static_cast<Derived &&>(b);  // host: 983 device: 983
}
}

namespace case85 {
  template <Small T> __device__ void f(const void *, T &);
  __host__ void f(const Base *, Scoped &);
  __device__ void f(Derived *, const Scoped &);
__host__ __device__ inline void caller(Derived * a, Scoped b) {
  f(a, b);  // host: 997 device: ill-formed
}
}

namespace case86 {
  template <class T> __host__ __device__ void f(T);
  __host__ __device__ void f(double);
  __host__ void f(bool) = delete;
  __host__ __device__ void f(const int &);
__global__ void caller() {
  f(plain);  // host: 1005 device: 1005
}
}

namespace case87 {
struct S {
  constexpr void f(int) &;
  __host__ __device__ void f(short) const &&;
  __device__ void f(DeviceFromInt) const &&;
};
__global__ void caller(const S & a, short b) {
  static_cast<const S &&>(a).f(b);  // host: 1017 device: 1017
}
}

namespace case88 {
struct S {
  __device__ void f(const Pair &) const &;
  __host__ void f(const Pair &) const &;
  template <class T> __device__ void f(const T *, ...) const &;
  template <class T> __host__ void f(const T *, ...) const &;
};
__device__ inline void caller(const S & a) {
  a.f({'a', 'b'});  // host: 1027 device: 1027
}
}

namespace case89 {
struct S {
  __host__ __device__ S(void *);
  constexpr S(const volatile int *) = delete;
  __host__ S(decltype(nullptr));
};
__host__ __device__ inline void caller(int (&a)[2]) {
  S s(a);  // host: ill-formed device: ill-formed
}
}

namespace case90 {
struct S {
  __device__ S(long, void *);
  __device__ S(int, bool);
  __device__ explicit S(const int (&)[2], const int *);
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __host__ explicit S(long, T);
};
__host__ __device__ inline void caller() {
  S s({'a', 'b'}, nullptr);  // host: 1052 device: 1052
}
}

namespace case91 {
  __device__ void f(const int &);
  __host__ void f(const int &);
  template <class T> void f(std::initializer_list<T>);
__global__ void caller(int a) {
  f(a);  // host: 1061 device: 1061
}
}

namespace case92 {
struct S {
  __host__ __device__ void f(short) const;
  template <class T> __device__ void f(T) const;
};
__global__ void caller(S & a, ToEither b) {
  static_cast<S &&>(a).f(b);  // host: 1072 device: 1072
}
}

namespace case93 {
struct S {
  __device__ void f(int &&) const &;
#pragma clang force_cuda_host_device begin
  template <class T> constexpr void f(std::initializer_list<T>) const &;
#pragma clang force_cuda_host_device end
  template <Tiny T> __host__ __device__ void f(T &&) const &;
};
__global__ void caller(S & a, volatile int & b) {
  static_cast<S &&>(a).f(b);  // host: ill-formed device: ill-formed
}
}

namespace case94 {
struct S {
  template <class T> operator T &() const;
  __device__ operator bool() const;
  __device__ explicit operator Middle *();
  operator const Base *() const;
};
__host__ __device__ inline void caller(S & a) {
  Base * x = static_cast<S &&>(a);  // host: 1094 device: 1094
}
}

namespace case95 {
namespace inner {
#pragma clang force_cuda_host_device begin
  template <class T> void f(T *, const int (&)[2]);
#pragma clang force_cuda_host_device end
#pragma clang force_cuda_host_device begin
  __host__ __device__ void f(Middle *, const Pair &);
#pragma clang force_cuda_host_device end
  __host__ __device__ void f(bool, const long (&)[3]);
}
__device__ inline void caller(Derived a) {
  inner::f(&a, {1, 2});  // host: 1107 device: 1107
}
}

namespace case96 {
  template <Tiny T> __device__ void f(const T *, const ToEither &);
  __host__ __device__ void f(Scoped &&, double);
  void f(const Scoped &, const ToEither &);
__host__ __device__ inline void caller(Scoped a, ToInt b) {
  f(a, b);  // host: ill-formed device: ill-formed
}
}

namespace case97 {
struct S {
  __device__ S(bool);
  __host__ explicit S(bool);
  constexpr S(Derived *);
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __device__ S(T *) = delete;
};
__host__ __device__ inline void caller(Derived * a) {
  S s = a;  // host: 1132 device: 1132
}
}

namespace case98 {
struct S {
  __device__ bool operator<(unsigned);
  template <class T> constexpr bool operator<(T) const;
  template <class T> constexpr bool operator<(const T *) const;
  __device__ bool operator<(short) const;
};
inline void caller(S & a) {
  a < narrow;  // host: 1143 device: 1143
}
}

namespace case99 {
  constexpr void f(short, void *);
  __host__ __device__ void f(Narrow, Base *);
__host__ __device__ inline void caller(Narrow a, Derived * b) {
  f(a, b);  // host: 1154 device: 1154
}
}
