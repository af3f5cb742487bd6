// Constant evaluation, literals, builtins and layout.
#include <initializer_list>

#include "holds.h"

constexpr int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
constexpr int sw(int n) {
  int r = 0;
  switch (n) {
    case 1:
      r += 1;
    case 2: {
      r += 2;
      break;
    }
    default:
      r = 9;
      break;
    case 5:
      for (;;) {
        r++;
        case 6:
          r += 10;
          if (r > 30) break;
      }
  }
  return r;
}
constexpr int sum(std::initializer_list<int> l) {
  int s = 0;
  for (int x : l) s += x;
  return s;
}
struct A {
  int a = 1;
  constexpr virtual int f() const { return a; }
};
struct C : A {
  int c = a + 4;
  constexpr int f() const override { return c; }
};
constexpr C cc{};
constexpr const A &ra = cc;
union U {
  int i;
  float f;
};
constexpr int un() {
  U u{1};
  u.f = 2;
  return u.f;
}
struct P {
  int x;
  int y = x * 2;
  constexpr int g(int k) const { return x + k; }
};
constexpr int lam(int k) {
  int t = 1;
  auto l = [&t, k, z = 3](int v) mutable {
    t += v + k + z;
    return [&] { return t; }();
  };
  l(1);
  return l(2);
}
constexpr int heap() {
  int *p = new int[3]{1, 2, 3};
  auto *q = new P{4};
  int r = p[2] + q->y;
  delete[] p;
  delete q;
  return r;
}
struct D {
  int *p;
  constexpr ~D() { *p = *p * 10 + 1; }
};
constexpr int dt() {
  int n = 0;
  {
    D a{&n};
    D b{&n};
  }
  D{&n};
  return n;
}
constexpr int arr[5] = {1, 2, 3};
constexpr char str[8] = "ab";
constexpr const char *ps = "hello";
constexpr auto fp = +[](int x) { return x + 1; };
struct BF {
  unsigned a : 3;
  int b : 4;
};
constexpr int bf() {
  BF x{};
  x.a = 9;
  x.b = 15;
  return x.a + x.b;
}
struct AU {
  union {
    int a;
    char b;
  };
  int z;
  constexpr AU() : b(3), z(4) {}
};
template <P p>
constexpr int tp = p.y;
template <const int *p>
constexpr int dp = *p;
constexpr bool ov() {
  int r = 0;
  return __builtin_add_overflow(2147483647, 1, &r) && r < 0;
}
constexpr int sb() {
  auto [a, b] = P{3};
  short s = 1;
  s <<= 3;
  s++;
  bool t = false;
  t |= 1;
  double d = 1;
  d *= 2;
  return a + b + s + t + d;
}
template <int>
using I = int;
template <class T>
constexpr I<T::v + 1> sf(int) {
  return 1;
}
template <class T>
constexpr int sf(...) {
  return 2;
}
struct M {
  static constexpr int v = 2147483647;
};
struct E {};
struct E2 : E {};
struct L1 : E {
  E e;
};
struct L2 : E, E2 {
  int i;
};
struct L3 {
  L3();
  int i;
  char c;
};
struct L4 : L3 {
  char d;
};
struct L5 {
  int i;
  char c;
};
struct L6 : L5 {
  char d;
};
struct V {
  virtual void f();
};
struct V1 : virtual V {
  int i;
};
struct V2 : virtual V {
  char c;
};
struct V3 : V1, V2 {
  char d;
};
struct W {
  long double l;
};
struct W1 : virtual W {
  char c;
};
struct W2 : W1 {
  char d;
};
struct N {
  [[no_unique_address]] E a;
  [[no_unique_address]] E b;
  char c;
};
struct alignas(32) AL {
  char c;
};
struct __attribute__((packed)) PK {
  char c;
  int i;
};
struct B2 {
  char a;
  int b : 30;
  int : 0;
  char c : 2;
};
typedef struct {
  char c;
  alignas(long) char d;
} __attribute__((aligned(16))) TA;
typedef int __attribute__((aligned(1))) Loose;
typedef float __attribute__((aligned(16))) Strict;
using Looser = Loose;
struct ByTypedefs {
  char a;
  const Looser b[2];
  char c;
  Strict d;
};
struct FL {
  int n;
  char d[];
};
struct R {
  char c;
  int &r;
};
#pragma pack(push, 2)
struct PP {
  char c;
  long l;
};
#pragma pack(pop)

void test() {
  HOLDS(long(fib(10)) == 55);
  HOLDS(long(sw(1)) == 3);
  HOLDS(long(sw(2)) == 2);
  HOLDS(long(sw(3)) == 9);
  HOLDS(long(sw(5)) == 33);
  HOLDS(long(sw(6)) == 32);
  HOLDS(long(sum({1, 2, 3})) == 6);
  HOLDS(long(ra.f()) == 5);
  HOLDS(long(un()) == 2);
  HOLDS(long(lam(2)) == 14);
  HOLDS(long(heap()) == 11);
  HOLDS(long(dt()) == 111);
  HOLDS(long(arr[2] + arr[4]) == 3);
  HOLDS(long(&arr[4] - arr) == 4);
  HOLDS(long((arr + 1 < arr + 5)) == 1);
  HOLDS(long(str[1] + str[7]) == 98);
  HOLDS(long(ps[4]) == 111);
  HOLDS(long(bf()) == 0);
  HOLDS(long(AU().b + AU().z) == 7);
  HOLDS(long(tp<P{4}>) == 8);
  HOLDS(long(dp<&arr[1]>) == 2);
  HOLDS(long(ov()) == 1);
  HOLDS(long(sb()) == 21);
  HOLDS(long(sf<M>(0)) == 2);
  HOLDS(long(P{2}.*(&P::y)) == 4);
  HOLDS(long((P{2}.*(&P::g))(3)) == 5);
  HOLDS(long(fp(3)) == 4);
  HOLDS(long(__builtin_strlen(ps)) == 5);
  HOLDS(long(__builtin_memcmp("ab", "ac", 2)) == -1);
  HOLDS(long(__builtin_strchr(ps, 'l') - ps) == 2);
  HOLDS(long(__builtin_clz(1)) == 31);
  HOLDS(long(__builtin_ctzll(8)) == 3);
  HOLDS(long(__builtin_popcountl(255)) == 8);
  HOLDS(long(__builtin_bswap16(1)) == 256);
  HOLDS(long(__builtin_labs(-3)) == 3);
  HOLDS(long(__builtin_isnan(__builtin_nanf(""))) == 1);
  HOLDS(long((__builtin_huge_val() > 1e308)) == 1);
  HOLDS(long(__builtin_bit_cast(int, 1.0f)) == 1065353216);
  HOLDS(long(__builtin_constant_p(3)) == 1);
  HOLDS(long(sizeof(__builtin_sinf(1))) == 4);
  HOLDS(long(sizeof(__builtin_cabsl(1))) == 16);
  HOLDS(long(sizeof(__atomic_load_n((short *)0, 0))) == 2);
  HOLDS(long(__builtin_fpclassify(1, 2, 3, 4, 5, 0.0)) == 5);
  HOLDS(long(0x1.8p3) == 12);
  HOLDS(long(1'000) == 1000);
  HOLDS(long(017) == 15);
  HOLDS(long(0b11) == 3);
  HOLDS(long(sizeof(0xffffffff)) == 4);
  HOLDS(long(sizeof(4294967295)) == 8);
  HOLDS(long((-1 < 1u)) == 0);
  HOLDS(long('ab') == 24930);
  HOLDS(long('\xff') == -1);
  HOLDS(long(u'é') == 233);
  HOLDS(long(sizeof(u"😀a")) == 8);
  HOLDS(long(sizeof("a"
                    L"b")) == 12);
  HOLDS(long(sizeof(R"x(a\n)x")) == 4);
  HOLDS(long(1e2f) == 100);
  HOLDS(long(-7 / 2) == -3);
  HOLDS(long(-7 % 2) == -1);
  HOLDS(long((1 << 31) < 0) == 1);
  HOLDS(long((~0ull >> 60)) == 15);
  HOLDS(long(sizeof(E)) == 1);
  HOLDS(long(alignof(E)) == 1);
  HOLDS(long(sizeof(L1)) == 2);
  HOLDS(long(alignof(L1)) == 1);
  HOLDS(long(sizeof(L2)) == 4);
  HOLDS(long(alignof(L2)) == 4);
  HOLDS(long(sizeof(L4)) == 8);
  HOLDS(long(alignof(L4)) == 4);
  HOLDS(long(sizeof(L6)) == 12);
  HOLDS(long(alignof(L6)) == 4);
  HOLDS(long(sizeof(V1)) == 16);
  HOLDS(long(alignof(V1)) == 8);
  HOLDS(long(sizeof(V2)) == 16);
  HOLDS(long(alignof(V2)) == 8);
  HOLDS(long(sizeof(V3)) == 32);
  HOLDS(long(alignof(V3)) == 8);
  HOLDS(long(sizeof(W1)) == 32);
  HOLDS(long(alignof(W1)) == 16);
  HOLDS(long(sizeof(W2)) == 32);
  HOLDS(long(alignof(W2)) == 16);
  HOLDS(long(sizeof(N)) == 2);
  HOLDS(long(alignof(N)) == 1);
  HOLDS(long(sizeof(AL)) == 32);
  HOLDS(long(alignof(AL)) == 32);
  HOLDS(long(sizeof(PK)) == 5);
  HOLDS(long(alignof(PK)) == 1);
  HOLDS(long(sizeof(B2)) == 12);
  HOLDS(long(alignof(B2)) == 4);
  HOLDS(long(sizeof(TA)) == 16);
  HOLDS(long(sizeof(ByTypedefs)) == 32 && __builtin_offsetof(ByTypedefs, c) == 9);
  HOLDS(long(alignof(TA)) == 16);
  HOLDS(long(sizeof(FL)) == 4);
  HOLDS(long(alignof(FL)) == 4);
  HOLDS(long(sizeof(R)) == 16);
  HOLDS(long(alignof(R)) == 8);
  HOLDS(long(sizeof(PP)) == 10);
  HOLDS(long(alignof(PP)) == 2);
  HOLDS(long(sizeof(U)) == 4);
  HOLDS(long(alignof(U)) == 4);
  HOLDS(long(sizeof(C)) == 16);
  HOLDS(long(alignof(C)) == 8);
}
