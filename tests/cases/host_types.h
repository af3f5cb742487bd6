// Functions that run only on the host, in every form of call.
struct H { unsigned v; H(unsigned v) : v(v) {} H(const H &o) : v(o.v + 1) {} };
struct D { unsigned *p; ~D() { *p = 1; } };
struct N { unsigned v; static void *operator new(size_t n) { return malloc(n); } };
struct A { unsigned a, b; };
struct P {
  unsigned v;
  unsigned get() const { return v; }
  static unsigned s() { return 1; }
  operator unsigned() const { return v; }
  unsigned operator[](int) const { return v; }
  unsigned operator()() const { return v; }
  unsigned operator*() const { return v; }
  bool operator!() const { return v; }
  P &operator++() { return *this; }
  P &operator=(unsigned x) { v = x; return *this; }
  P *operator->() { return this; }
  const unsigned *begin() const { return &v; }
  const unsigned *end() const { return &v + 1; }
};
inline unsigned host(unsigned x) { return x; }
template <class T> T th(T x) { return x; }
namespace ns { inline unsigned q(unsigned x) { return x; } }
