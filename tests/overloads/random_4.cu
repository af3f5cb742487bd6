// flags: -std=c++20 -fno-cuda-host-device-constexpr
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
  void f(Narrow);
  constexpr void f(char);
  __device__ void f(int);
__host__ __device__ inline void caller(Narrow a) {
  f(a);  // host: 29 device: 31
}
}

namespace case1 {
  __host__ void f(HostFromInt, FromInt);
  __device__ void f(HostFromInt, FromInt);
  __host__ __device__ void f(const FromInt &, short);
__host__ __device__ inline void caller(float a) {
  f('c', a);  // host: 40 device: 40
}
}

namespace case2 {
struct S {
  __host__ __device__ bool operator<<(const Base &) const;
};
__device__ inline void caller(const S & a, Derived b) {
  static_cast<const S &&>(a) << b;  // host: 48 device: 48
}
}

namespace case3 {
  void f(int &&);
  __host__ __device__ void f(const Plain &);
#pragma clang force_cuda_host_device begin
  template <class... Ts> __device__ void f(Ts &&...);
#pragma clang force_cuda_host_device end
constexpr void caller() {
  f(plain);  // host: 59 device: 59
}
}

namespace case4 {
  template <class... Ts> __device__ void f(int *, Ts &&...) = delete;
  template <class... Ts> __host__ void f(int *, Ts &&...);
  constexpr void f(bool, Middle *);
#pragma clang force_cuda_host_device begin
  __device__ void f(const int *, int *);
#pragma clang force_cuda_host_device end
  template <class T, typename enable_if<__is_class(T)>::type = 0> __device__ void f(T *, bool);
__global__ void caller(int a) {
  f(nullptr, &a);  // host: 71 device: 71
}
}

namespace case5 {
struct S {
  __device__ bool operator+(int &&) const;
  __host__ bool operator+(int &&) const;
  __device__ bool operator+(int &) const;
#pragma clang force_cuda_host_device begin
  bool operator+(const int &);
#pragma clang force_cuda_host_device end
};
__global__ void caller(S & a, const int b) {
  a + b;  // host: 85 device: 85
}
}

namespace case6 {
struct S {
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __host__ void f(T, const volatile int *) const;
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __device__ void f(T, const volatile int *) const;
  template <class... Ts> __host__ void f(FromInt, const Ts &...) const;
  template <class... Ts> __device__ void f(FromInt, const Ts &...) const;
};
#pragma clang force_cuda_host_device begin
inline void caller(S & a) {
  static_cast<S &&>(a).f({1, 2}, 0);  // host: ill-formed device: ill-formed
}
#pragma clang force_cuda_host_device end
}

namespace case7 {
struct S {
  template <class T> __device__ explicit operator T &();
  constexpr operator int &&() const;
  template <class T> __device__ operator T() const;
  __device__ operator int &&();
};
__global__ void caller(const S & a) {
  int x = static_cast<const S &&>(a);  // host: 110 device: 110
}
}

namespace case8 {
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __device__ void f(const T *);
  __host__ void f(...);
  constexpr void f(int);
__host__ __device__ inline void caller() {
  f({});  // host: 122 device: 122
}
}

namespace case9 {
namespace inner {
  __device__ void f(float);
}
inline void caller() {
  inner::f(0);  // host: 130 device: 130
}
}

namespace case10 {
struct S {
#pragma clang force_cuda_host_device begin
  __host__ operator Derived() const &;
#pragma clang force_cuda_host_device end
  __device__ operator Base &() const &;
  __host__ __device__ operator Base() const &&;
  template <class T> constexpr operator T &() const &;
};
constexpr void caller(S & a) {
  Base & x(a);  // host: 142 device: 142
}
}

namespace case11 {
struct S {
  __device__ bool operator==(bool);
};
  template <class T> __device__ bool operator==(const S &, T);
  template <class T> __host__ bool operator==(const S &, T);
constexpr void caller(const S & a) {
  a == 1u;  // host: 156 device: 156
}
}

namespace case12 {
struct S {
#pragma clang force_cuda_host_device begin
  __host__ __device__ bool operator+(unsigned);
#pragma clang force_cuda_host_device end
  __device__ bool operator+(const ToInt &);
  __host__ bool operator+(const ToInt &);
};
__host__ __device__ inline void caller(S & a, ToEither b) {
  a + b;  // host: 165 device: 165
}
}

namespace case13 {
  template <Tiny T> __host__ void f(const T &, const long &);
  constexpr void f(FromInt, double);
  __host__ void f(unsigned, const Plain &, int = 0);
  constexpr void f(int, int, int = 0);
__host__ __device__ inline void caller() {
  f({1}, narrow);  // host: 179 device: 179
}
}

namespace case14 {
struct S { __host__ __device__ operator int() const;
  __host__ bool operator<<(FromBase) const &;
};
#pragma clang force_cuda_host_device begin
inline void caller(S & a) {
  static_cast<S &&>(a) << Derived();  // host: 187 device: 187
}
#pragma clang force_cuda_host_device end
}

namespace case15 {
#pragma clang force_cuda_host_device begin
  __host__ __device__ void f(Middle *);
#pragma clang force_cuda_host_device end
  template <class T> __device__ void f(T &&);
  __device__ void f(Base *);
__device__ inline void caller(Derived * a) {
  f(a);  // host: 200 device: 200
}
}

namespace case16 {
struct S {
  __device__ S(const int &);
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __device__ explicit S(const T &);
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __host__ S(const T &);
#pragma clang force_cuda_host_device begin
  explicit S(int);
#pragma clang force_cuda_host_device end
};
__host__ __device__ inline void caller(int a) {
  S s{a};  // host: 213 device: 209
}
}

namespace case17 {
  __host__ __device__ void f(void *, long, int = 0);
  template <class T> __host__ void f(Derived *, T);
  template <class T> __host__ __device__ void f(std::initializer_list<T>, const int &);
  template <class T> __host__ __device__ void f(const T *, FromInt);
__global__ void caller(ToPointer a, int b) {
  f(a, b);  // host: 222 device: 222
}
}

namespace case18 {
struct S { __host__ __device__ operator int() const;
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> bool operator+(T);
#pragma clang force_cuda_host_device begin
  __device__ bool operator+(decltype(nullptr)) const;
#pragma clang force_cuda_host_device end
  __host__ __device__ bool operator+(void *) const;
};
  __device__ bool operator+(S &&, const int *);
__device__ inline void caller(S & a, int (&b)[2]) {
  a + b;  // host: ill-formed device: ill-formed
}
}

namespace case19 {
struct S { __host__ __device__ operator int() const;
  template <class T> bool operator<<(T *) const;
};
__global__ void caller(S & a, const Derived b) {
  a << b;  // host: ill-formed device: ill-formed
}
}

namespace case20 {
struct S {
  constexpr void f(int) const;
#pragma clang force_cuda_host_device begin
  template <class... Ts> __host__ __device__ void f(Ts &&...) const;
#pragma clang force_cuda_host_device end
  template <class T> constexpr void f(T *) const;
};
#pragma clang force_cuda_host_device begin
inline void caller(const S & a, ToEither b) {
  static_cast<const S &&>(a).f(b);  // host: 258 device: 258
}
#pragma clang force_cuda_host_device end
}

namespace case21 {
namespace inner {
  constexpr void f(Base &) = delete;
}
#pragma clang force_cuda_host_device begin
inline void caller(const Derived a) {
  inner::f(a);  // host: ill-formed device: ill-formed
}
#pragma clang force_cuda_host_device end
}

namespace case22 {
struct S {
  __device__ S(Base *, const Scoped &);
  template <class T> __host__ __device__ S(bool, const T *);
};
__device__ inline void caller(Derived * a, Scoped b) {
  S s{a, b};  // host: 282 device: 282
}
}

namespace case23 {
  constexpr void f(FromBase, HostFromInt);
  template <Indirect T> __device__ void f(Base, const T *);
  template <Indirect T> __host__ void f(Base, const T *);
  template <class T> __host__ void f(const T &, double);
  __host__ void f(Middle, double);
__device__ inline void caller(const Derived a, long b) {
  f(a, b);  // host: ill-formed device: ill-formed
}
}

namespace case24 {
  template <class T> constexpr void f(const T *, int = 0);
  template <Indirect T> __device__ void f(T *);
constexpr void caller(Narrow a) {
  f(a);  // host: ill-formed device: ill-formed
}
}

namespace case25 {
struct S {
  bool operator<(bool) const;
  __device__ bool operator<(Middle *) const;
};
__host__ __device__ inline void caller(S & a, Derived * b) {
  a < b;  // host: 311 device: 312
}
}

namespace case26 {
struct S {
  S(long, Middle, int = 0);
  S(const long (&)[3], Middle);
  constexpr explicit S(const Pair &, Middle);
  template <class T> __host__ __device__ S(std::initializer_list<T>, Base &);
  __device__ S(std::initializer_list<FromInt>, const Scoped &);
};
__global__ void caller(Middle a) {
  S s = {{}, a};  // host: ill-formed device: ill-formed
}
}

namespace case27 {
struct S {
#pragma clang force_cuda_host_device begin
  __host__ __device__ S(const Middle *, const int *);
#pragma clang force_cuda_host_device end
  __host__ __device__ S(Scoped, const int *);
  __host__ S(Scoped, decltype(nullptr));
};
#pragma clang force_cuda_host_device begin
inline void caller(Scoped a) {
  S s(a, 0);  // host: 338 device: 337
}
#pragma clang force_cuda_host_device end
}

namespace case28 {
  __host__ __device__ void f(void *);
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __host__ __device__ void f(std::initializer_list<T>);
  __host__ void f(bool);
  template <Small T> __device__ void f(T &&);
  __device__ void f(const volatile int *);
__global__ void caller() {
  f(nullptr);  // host: 352 device: 352
}
}

namespace case29 {
struct S {
  template <Indirect T> S(T &);
  __host__ S(const void *);
  __device__ S(const void *);
};
__host__ __device__ inline void caller(const Derived * a) {
  S s = a;  // host: 360 device: 362
}
}

namespace case30 {
  __device__ void f(const FromInt &, void *);
  void f(FromInt, int *const &);
  constexpr void f(int &&, const void *);
__host__ __device__ inline void caller(int * a) {
  f(1.0f, a);  // host: ill-formed device: 370
}
}

namespace case31 {
struct S {
  __device__ void operator()(const long (&)[3], bool) const &;
  template <Tiny T> __host__ void operator()(std::initializer_list<FromInt>, T) const &&;
  template <Tiny T> __device__ void operator()(std::initializer_list<FromInt>, T) const &&;
  template <class T, typename enable_if<__is_class(T)>::type = 0> __device__ void operator()(FromInt, T) &&;
  template <class T, typename enable_if<__is_class(T)>::type = 0> __host__ void operator()(FromInt, T) &&;
};
__global__ void caller(S & a) {
  static_cast<S &&>(a)({}, ToInt());  // host: 382 device: 382
}
}

namespace case32 {
struct S { __host__ __device__ operator int() const;
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __host__ __device__ bool operator<<(T);
  constexpr bool operator<<(void *) const;
};
inline void caller(const S & a, Derived * b) {
  static_cast<const S &&>(a) << b;  // host: 394 device: 394
}
}

namespace case33 {
struct S {
  template <Small T> __device__ S(T &&);
  __host__ __device__ explicit S(int);
  __host__ __device__ S(DeviceFromInt);
};
__host__ __device__ inline void caller() {
  S s = 1;  // host: 403 device: 403
}
}

namespace case34 {
struct S {
  template <class... Ts> __device__ S(const Ts &...);
  __host__ S(Derived &);
  __device__ S(Derived &);
};
__global__ void caller() {
  S s = Derived();  // host: 414 device: 414
}
}

namespace case35 {
struct S {
  __device__ void operator()(const long &) &&;
  template <class T> __host__ __device__ void operator()(T &) const &;
  template <class... Ts> constexpr void operator()(Ts...) const &;
};
constexpr void caller(S & a, Plain b) {
  a(b);  // host: 426 device: 426
}
}

namespace case36 {
struct S {
  constexpr operator bool() &&;
  __host__ __device__ operator int() &&;
};
constexpr void caller(S & a) {
  bool x(static_cast<S &&>(a));  // host: 436 device: 436
}
}

namespace case37 {
  template <class T> void f(std::initializer_list<T>);
  __host__ void f(int);
  __host__ __device__ void f(int &&);
inline void caller(int a) {
  f(a);  // host: 446 device: 446
}
}

namespace case38 {
  __host__ void f(Derived *);
  __device__ void f(Derived *);
#pragma clang force_cuda_host_device begin
inline void caller(Derived a) {
  f(&a);  // host: 454 device: 455
}
#pragma clang force_cuda_host_device end
}

namespace case39 {
struct S { __host__ __device__ operator int() const;
};
  bool operator<<(S &, int &);
__host__ __device__ inline void caller(const S & a, volatile int & b) {
  static_cast<const S &&>(a) << b;  // host: builtin device: builtin
}
}

namespace case40 {
struct S {
  __device__ operator Derived &();
  __host__ operator Derived &() const;
  __host__ operator Derived();
};
constexpr void caller(S & a) {
  Derived x(a);  // host: 476 device: 476
}
}

namespace case41 {
  void f(const Base *);
  constexpr void f(Middle *);
  template <Tiny T> __host__ __device__ void f(T &, ...);
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __device__ void f(const T &);
#pragma clang force_cuda_host_device begin
inline void caller(Derived a) {
  f(&a);  // host: 485 device: 487
}
#pragma clang force_cuda_host_device end
}

namespace case42 {
struct S {
#pragma clang force_cuda_host_device begin
  __device__ void operator()(long) const;
#pragma clang force_cuda_host_device end
};
__device__ inline void caller(const S & a) {
  static_cast<const S &&>(a)({});  // host: 498 device: 498
}
}

namespace case43 {
struct S {
  constexpr void f(const Middle *) const &;
#pragma clang force_cuda_host_device begin
  __device__ void f(const Base *) const &;
#pragma clang force_cuda_host_device end
};
inline void caller(S & a, Derived b) {
  static_cast<S &&>(a).f(&b);  // host: 508 device: 508
}
}

namespace case44 {
struct S {
  template <class T> __host__ void operator()(T, int = 0) &;
  template <class T> __device__ void operator()(T, int = 0) &;
  __device__ void operator()(bool) const &;
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __host__ void operator()(std::initializer_list<T>) &;
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __device__ void operator()(std::initializer_list<T>) &;
};
__global__ void caller(S & a) {
  static_cast<S &&>(a)(nullptr);  // host: ill-formed device: ill-formed
}
}

namespace case45 {
  template <Tiny T> __device__ void f(int *const &, T *);
#pragma clang force_cuda_host_device begin
  constexpr void f(void *, Scoped &);
#pragma clang force_cuda_host_device end
__device__ inline void caller(int (&a)[2], Scoped b) {
  f(a, b);  // host: 534 device: 534
}
}

namespace case46 {
struct S {
  __host__ __device__ void f(short) const;
};
constexpr void caller(S & a) {
  a.f(plain);  // host: 543 device: 543
}
}

namespace case47 {
struct S {
#pragma clang force_cuda_host_device begin
  __host__ __device__ operator bool() &;
#pragma clang force_cuda_host_device end
  template <class T> __host__ __device__ operator T() &;
#pragma clang force_cuda_host_device begin
  operator Derived *() &&;
#pragma clang force_cuda_host_device end
  __host__ operator Base *() &;
  __device__ operator Base *() &;
};
__host__ __device__ inline void caller(S & a) {
  Middle * x = a;  // host: 555 device: 555
}
}

namespace case48 {
  template <class... Ts> __device__ void f(short, const Ts &...);
  template <class... Ts> __host__ void f(short, const Ts &...);
#pragma clang force_cuda_host_device begin
  template <Indirect T> constexpr void f(T *, const FromInt &) = delete;
  ;
#pragma clang force_cuda_host_device end
__global__ void caller(ToInt a) {
  f(a, 1.0f);  // host: 568 device: 568
}
}

namespace case49 {
struct S {
  __host__ __device__ operator Derived *() const;
  template <class T> __device__ operator T();
#pragma clang force_cuda_host_device begin
  __host__ __device__ operator const Base *() const = delete;
  ;
#pragma clang force_cuda_host_device end
  __host__ operator Middle *();
};
__host__ __device__ inline void caller(S & a) {
  Middle * x(a);  // host: 587 device: 582
}
}

namespace case50 {
struct S {
  template <Tiny T> __device__ void operator()(T, int = 0) const;
  __device__ void operator()(Base *) const;
};
__host__ __device__ inline void caller(const S & a, Middle * b) {
  static_cast<const S &&>(a)(b);  // host: 597 device: 597
}
}

namespace case51 {
struct S {
  __host__ bool operator*(const Middle *);
  __device__ bool operator*(Derived *) const;
  __host__ bool operator*(Derived *) const;
  bool operator*(bool);
};
  __device__ bool operator*(const S &, const Base *);
constexpr void caller(S & a, Middle * b) {
  static_cast<S &&>(a) * b;  // host: 606 device: 606
}
}

namespace case52 {
  __host__ __device__ void f(double &&);
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __host__ void f(T &&);
  __host__ __device__ void f(Pair);
constexpr void caller(ToEither a) {
  f(a);  // host: 619 device: 619
}
}

namespace case53 {
struct S {
  __host__ void f(int) const;
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __host__ void f(T &) const;
  template <class T, typename enable_if<__is_class(T)>::type = 0> void f(T) const;
  template <class T, typename enable_if<!__is_class(T)>::type = 0> void f(T) const;
  template <class... Ts> void f(const Ts &...) const;
};
#pragma clang force_cuda_host_device begin
inline void caller(S & a, Scoped b) {
  a.f(b);  // host: ill-formed device: ill-formed
}
#pragma clang force_cuda_host_device end
}

namespace case54 {
namespace inner {
  __host__ void f(const int &, int = 0);
  __device__ void f(const int &, int = 0);
}
__host__ __device__ inline void caller() {
  inner::f(1u);  // host: 643 device: 644
}
}

namespace case55 {
struct S {
  template <class T> __host__ explicit S(T);
  template <class T> __device__ S(T);
  template <class T> __host__ __device__ S(T, int = 0);
  template <Small T> __host__ __device__ explicit S(const T *);
};
__global__ void caller(Middle a) {
  S s(a);  // host: 654 device: 654
}
}

namespace case56 {
struct S {
  __device__ bool operator+(short) const &&;
  template <class T> __device__ bool operator+(T) const &;
};
  __host__ __device__ bool operator+(const S &, const int &);
  __device__ bool operator+(const S &, float);
inline void caller(const S & a, Narrow b) {
  static_cast<const S &&>(a) + b;  // host: 668 device: 668
}
}

namespace case57 {
  __device__ void f(const Middle &, Scoped &&);
__host__ __device__ inline void caller(const Derived a, Scoped b) {
  f(a, b);  // host: ill-formed device: ill-formed
}
}

namespace case58 {
struct S {
  __device__ S(decltype(nullptr), int = 0);
  __device__ S(const void *);
};
__host__ __device__ inline void caller(int (&a)[2]) {
  S s{a};  // host: 685 device: 685
}
}

namespace case59 {
namespace inner {
  __device__ void f(std::initializer_list<FromInt>);
}
__host__ __device__ inline void caller() {
  inner::f({1});  // host: 694 device: 694
}
}

namespace case60 {
  template <Indirect T> __device__ void f(T);
  template <Indirect T> __host__ void f(T);
  __host__ void f(int *);
  __host__ void f(void *);
  __host__ __device__ void f(decltype(nullptr), int = 0);
__device__ inline void caller(int * a) {
  f(a);  // host: 702 device: 702
}
}

namespace case61 {
struct S {
  template <class T> __device__ S(int, T);
  __host__ __device__ S(std::initializer_list<FromInt>, const int *);
};
__host__ __device__ inline void caller() {
  S s = {{}, Scoped::one};  // host: 714 device: 714
}
}

namespace case62 {
struct S { __host__ __device__ operator int() const;
  __device__ bool operator<<(Derived &) const;
  __device__ bool operator<<(Base) const;
};
  constexpr bool operator<<(const S &, Derived);
inline void caller(const S & a, const Derived b) {
  a << b;  // host: 727 device: 727
}
}

namespace case63 {
struct S {
  __host__ __device__ bool operator<<(Middle &&) const;
  template <class T> constexpr bool operator<<(const T *) const;
  __device__ bool operator<<(Scoped &) const;
};
#pragma clang force_cuda_host_device begin
inline void caller(S & a, Scoped b) {
  static_cast<S &&>(a) << b;  // host: 737 device: 737
}
#pragma clang force_cuda_host_device end
}

namespace case64 {
struct S {
  __host__ __device__ S(const Derived *);
  __host__ S(bool) = delete;
  template <class... Ts> constexpr S(const Ts &...);
};
#pragma clang force_cuda_host_device begin
inline void caller(ToPointer a) {
  S s(a);  // host: 750 device: 750
}
#pragma clang force_cuda_host_device end
}

namespace case65 {
  template <Small T> __device__ void f(const T &);
  template <Small T> __host__ void f(const T &);
__global__ void caller(short a) {
  f(a);  // host: 760 device: 760
}
}

namespace case66 {
struct S { __host__ __device__ operator int() const;
  template <class T> bool operator<<(std::initializer_list<T>) &&;
  template <class T> constexpr bool operator<<(T *) const &&;
};
__global__ void caller(const S & a, Middle b) {
  static_cast<const S &&>(a) << b;  // host: ill-formed device: ill-formed
}
}

namespace case67 {
  __host__ void f(Base &, ...);
  __device__ void f(Base &, ...);
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __host__ void f(const T *, const Scoped &);
__host__ __device__ inline void caller(Middle a) {
  f(a, Scoped::one);  // host: 778 device: 779
}
}

namespace case68 {
struct S {
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __host__ __device__ void f(T &, ...);
  constexpr void f(const volatile int *) const;
  __host__ __device__ void f(const int *);
#pragma clang force_cuda_host_device begin
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __host__ void f(const T *);
#pragma clang force_cuda_host_device end
};
__host__ __device__ inline void caller(S & a, int (&b)[2]) {
  a.f(b);  // host: 788 device: 788
}
}

namespace case69 {
struct S {
  S(const Middle &);
  __host__ __device__ explicit S(Base);
};
__device__ inline void caller(const Derived a) {
  S s(a);  // host: 803 device: 803
}
}

namespace case70 {
  __host__ void f(int &&);
  __device__ void f(int &&);
  __device__ void f(ToInt, int = 0);
#pragma clang force_cuda_host_device begin
  __device__ void f(unsigned);
#pragma clang force_cuda_host_device end
inline void caller() {
  f(ToInt());  // host: 811 device: 811
}
}

namespace case71 {
namespace inner {
  template <class T> __host__ void f(T *);
  __device__ void f(Scoped &);
  __device__ void f(const Scoped &);
  __host__ void f(const Scoped &);
}
inline void caller() {
  inner::f(Scoped::one);  // host: 827 device: 827
}
}

namespace case72 {
struct S {
  __host__ bool operator*(int &&) const;
  __device__ bool operator*(Derived);
  __host__ bool operator*(Derived);
  bool operator*(Middle &&) const;
};
#pragma clang force_cuda_host_device begin
  __device__ bool operator*(const S &, Derived);
#pragma clang force_cuda_host_device end
constexpr void caller(S & a) {
  a * Derived();  // host: 838 device: 838
}
}

namespace case73 {
  __device__ void f(Scoped);
  template <class T> __device__ void f(const T &, int = 0);
  template <class T> void f(T);
  __device__ void f(Scoped &);
  template <Tiny T> constexpr void f(const T &);
__global__ void caller() {
  f(Scoped::one);  // host: 850 device: 850
}
}

namespace case74 {
struct S {
  __device__ bool operator<<(double &&) const;
};
#pragma clang force_cuda_host_device begin
  __host__ bool operator<<(const S &, FromInt);
#pragma clang force_cuda_host_device end
  __host__ __device__ bool operator<<(S &&, long long);
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> bool operator<<(const S &, const T &) = delete;
__host__ __device__ inline void caller(const S & a) {
  a << 1;  // host: 862 device: 862
}
}

namespace case75 {
  __host__ void f(const int &&);
#pragma clang force_cuda_host_device begin
  template <Indirect T> void f(T &);
#pragma clang force_cuda_host_device end
  template <Tiny T> __device__ void f(T);
#pragma clang force_cuda_host_device begin
inline void caller(int a) {
  f(static_cast<int &&>(a));  // host: 875 device: 875
}
#pragma clang force_cuda_host_device end
}

namespace case76 {
namespace inner {
  __host__ void f(Middle &&);
  __host__ __device__ void f(Derived &);
  template <Tiny T> __host__ __device__ void f(T);
}
__host__ __device__ inline void caller(Middle a) {
  inner::f(a);  // host: 891 device: 891
}
}

namespace case77 {
struct S {
#pragma clang force_cuda_host_device begin
  __host__ __device__ explicit operator Derived() const;
#pragma clang force_cuda_host_device end
  __device__ operator Derived &();
  __host__ operator Derived &() = delete;
  ;
#pragma clang force_cuda_host_device begin
  constexpr operator Base() const;
#pragma clang force_cuda_host_device end
};
__host__ __device__ inline void caller(S & a) {
  const Base & x = a;  // host: ill-formed device: 903
}
}

namespace case78 {
#pragma clang force_cuda_host_device begin
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> void f(T);
#pragma clang force_cuda_host_device end
constexpr void caller(ToEither a) {
  f(a);  // host: ill-formed device: ill-formed
}
}

namespace case79 {
struct S { __host__ __device__ operator int() const;
  template <class T> __host__ __device__ bool operator*(T *) const;
};
  __host__ bool operator*(const S &, Scoped &&);
  __device__ bool operator*(const S &, Scoped &&);
  __device__ bool operator*(S &&, Scoped);
  constexpr bool operator*(const S &, int);
constexpr void caller(S & a, Scoped b) {
  a * b;  // host: ill-formed device: ill-formed
}
}

namespace case80 {
  template <Tiny T> constexpr void f(short, T *);
  constexpr void f(const int &, double);
  void f(unsigned, float, int = 0);
#pragma clang force_cuda_host_device begin
inline void caller(ToInt a, Narrow b) {
  f(a, b);  // host: 939 device: 939
}
#pragma clang force_cuda_host_device end
}

namespace case81 {
  __host__ __device__ void f(short);
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __device__ void f(T);
  template <class T> __host__ __device__ void f(std::initializer_list<T>);
  __host__ __device__ void f(Scoped &&);
  void f(Scoped &);
__device__ inline void caller() {
  f(Scoped::one);  // host: 952 device: 952
}
}

namespace case82 {
struct S {
#pragma clang force_cuda_host_device begin
  __device__ explicit S(int, int &&, int = 0);
#pragma clang force_cuda_host_device end
#pragma clang force_cuda_host_device begin
  template <class... Ts> __host__ __device__ S(std::initializer_list<int>, Ts...);
#pragma clang force_cuda_host_device end
  __device__ S(int, long long, int = 0);
  __host__ __device__ S(char, double);
};
__global__ void caller() {
  S s({}, true);  // host: 965 device: 965
}
}

namespace case83 {
  __host__ __device__ void f(int &);
  void f(const long &);
__host__ __device__ inline void caller(int a) {
  f(a);  // host: 976 device: 976
}
}

namespace case84 {
struct S {
  template <class T> __host__ S(T &&, void *);
  template <class T> __device__ S(T &&, void *) = delete;
  template <class T> __host__ S(std::initializer_list<T>, const Derived *);
  __host__ __device__ S(const int &&, const Base *);
  __device__ explicit S(const long &, const void *, int = 0);
};
__device__ inline void caller(int a, Middle * b) {
  S s(static_cast<int &&>(a), b);  // host: ill-formed device: ill-formed
}
}

namespace case85 {
struct S {
  template <class T, typename enable_if<(sizeof(T) > 4)>::type = 0> __device__ void f(T) const &;
  __host__ __device__ void f(unsigned) &&;
  __device__ void f(bool) const &;
  __host__ void f(bool) const &;
};
constexpr void caller(const S & a) {
  static_cast<const S &&>(a).f(ToInt());  // host: 1001 device: 1001
}
}

namespace case86 {
struct S {
};
  __device__ bool operator*(const S &, const long &);
  __host__ __device__ bool operator*(const S &, short);
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __host__ __device__ bool operator*(const S &, T *);
constexpr void caller(const S & a, ToInt b) {
  static_cast<const S &&>(a) * b;  // host: 1012 device: 1012
}
}

namespace case87 {
struct S {
  template <class T> __device__ operator T();
  __host__ __device__ explicit operator long();
  constexpr operator const int &() const;
};
__host__ __device__ inline void caller(S & a) {
  int && x(a);  // host: 1021 device: 1021
}
}

namespace case88 {
namespace inner {
  __device__ void f(...);
}
__host__ __device__ inline void caller(ToEither a) {
  inner::f(a);  // host: 1032 device: 1032
}
}

namespace case89 {
namespace inner {
  void f(short);
  template <class... Ts> __device__ void f(Ts &&...);
  __device__ void f(const long &);
}
#pragma clang force_cuda_host_device begin
inline void caller(ToEither a) {
  inner::f(a);  // host: 1041 device: 1042
}
#pragma clang force_cuda_host_device end
}

namespace case90 {
namespace inner {
  __host__ void f(FromBase);
  __host__ __device__ void f(Base);
  __host__ __device__ void f(Derived);
  template <Small T> __device__ void f(T *);
  template <Small T> __host__ void f(T *);
}
__host__ __device__ inline void caller(Derived a) {
  inner::f(a);  // host: 1056 device: 1056
}
}

namespace case91 {
struct S {
  template <Tiny T> __device__ S(T, ...);
  __host__ __device__ S(HostFromInt, int = 0);
};
__host__ __device__ inline void caller() {
  S s(0);  // host: 1068 device: 1068
}
}

namespace case92 {
  __host__ void f(std::initializer_list<FromInt>, int = 0);
  __device__ void f(std::initializer_list<FromInt>, int = 0);
  __host__ __device__ void f(std::initializer_list<int>);
__host__ __device__ inline void caller() {
  f({'a', 'b'});  // host: 1078 device: 1078
}
}

namespace case93 {
struct S {
  __device__ void f(const long (&)[3]) const &;
  template <class T, typename enable_if<__is_class(T)>::type = 0> __host__ void f(T) const &&;
  template <class T, typename enable_if<__is_class(T)>::type = 0> __device__ void f(T) const &&;
  template <class T, typename enable_if<!__is_class(T)>::type = 0> __host__ void f(const T &) const &&;
};
__global__ void caller(S & a) {
  static_cast<S &&>(a).f({1, 2});  // host: 1086 device: 1086
}
}

namespace case94 {
struct S { __host__ __device__ operator int() const;
  __host__ __device__ bool operator*(long) const &&;
  bool operator*(bool) const &;
  constexpr bool operator*(double &&) &;
};
  __device__ bool operator*(const S &, short);
  __host__ bool operator*(const S &, short);
__host__ __device__ inline void caller(S & a) {
  a * narrow;  // host: ill-formed device: 1102
}
}

namespace case95 {
  __host__ void f(const int &);
  __device__ void f(const int &);
  void f(int &&);
__device__ inline void caller(float a) {
  f(a);  // host: 1111 device: 1111
}
}

namespace case96 {
struct S {
  template <Tiny T> __device__ bool operator+(std::initializer_list<T>);
  __host__ __device__ bool operator+(void *);
};
  __host__ bool operator+(S &&, void *);
#pragma clang force_cuda_host_device begin
inline void caller(S & a, Derived b) {
  static_cast<S &&>(a) + &b;  // host: 1123 device: 1121
}
#pragma clang force_cuda_host_device end
}

namespace case97 {
struct S {
  S(...);
  template <class T> __host__ S(T &&, int = 0);
  __device__ explicit S(const Scoped &);
  template <class T> __device__ S(T);
};
__host__ __device__ inline void caller(Scoped a) {
  S s(a);  // host: 1134 device: 1135
}
}

namespace case98 {
  __device__ void f(int);
  __device__ void f(Scoped);
#pragma clang force_cuda_host_device begin
  constexpr void f(int, int = 0);
#pragma clang force_cuda_host_device end
__host__ __device__ inline void caller() {
  f(Scoped::one);  // host: 1145 device: 1145
}
}

namespace case99 {
struct S {
  template <Small T> bool operator<(const T &) &&;
  __host__ bool operator<(int &&) &;
  constexpr bool operator<(unsigned) &;
  __host__ bool operator<(bool) &;
  __device__ bool operator<(const int &) &&;
};
__device__ inline void caller(S & a) {
  a < 1.0;  // host: ill-formed device: ill-formed
}
}
