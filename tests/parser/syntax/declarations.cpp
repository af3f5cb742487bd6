// Declarations against expressions, and declarators.
struct S { S(); S(int); S(S, int); explicit operator bool() const; ~S(); void f() &&; int m : 3, : 2; };
typedef struct { union { int i; float f; }; } T, *P;
const int k = 1;
S object(k), function(S), braced{k};
int (*table[2])(int, ...), S::*member, (*returns(char))[3];
extern "C" unsigned long long c;
typedef unsigned word __attribute__((mode(DI)));
typedef float four __attribute__((vector_size(16)));
enum class E : short { a, b = k, };
using Order = enum Order { relaxed };
S::S(int i) try : m(i) {} catch (...) {}
S::~S() = default;
S::operator bool() const { return true; }
int operator""_x(unsigned long long);
template <class U> struct W { W(U); template <class V> void g(V); friend S; protected: U u{}; };
template <class U> template <class V> void W<U>::g(V) {}
W(const char*) -> W<int>;
extern template struct W<char>;

void statements(int a, int b) {
    S * p, & r = *p;
    a * b;
    S(x);
    S(a).f();
    S vexing(S()), plain(S(a), b);
    (S)(a), (statements)(a, b), (word)-a, (a)-b, (S());
}
