// about: placement new, inherited constructors, friends of mixins, out-of-line templates and tables of pointers
// expect: same
#pragma clang force_cuda_host_device begin
#include <new>
#include <utility>
#include <initializer_list>
#include <cstdlib>
#include <cassert>
#include <cmath>
#include <cstdio>
struct Pool { alignas(8) char buf[64]; int used=0; };
inline void* operator new(size_t n, Pool& p){ p.used+=n; return p.buf+p.used-n; }
inline void operator delete(void*, Pool&){}
struct Node { unsigned v; Node* next; Node(unsigned v, Node*n):v(v),next(n){} };
typedef struct { unsigned x; unsigned get() const {return x;} } Anon;
template<class D> struct Ops { friend D operator+(D a,const D&b){a+=b;return a;} };
struct Mod : Ops<Mod> { unsigned v; Mod(unsigned v):v(v%97){} Mod& operator+=(const Mod&o){v=(v+o.v)%97;return *this;} explicit operator bool()const{return v;} };
struct Base { Base(int x):x(x){} int x; }; struct Inh: Base { using Base::Base; unsigned y=helper(); static unsigned helper(){return 5;} };
template<class T> struct Out { struct In { T f(T); }; template<class U> U g(U); };
template<class T> T Out<T>::In::f(T t){return t+1;}
template<> template<class U> U Out<int>::g(U u){return u*2;}
typedef unsigned u32; unsigned later(u32);
enum class Fl { a=1,b=2 }; inline Fl operator|(Fl x, Fl y){return Fl(int(x)|int(y));}
static const char* const names[]={"zero","one"}; const char greeting[]="hi"; static const double kPi=3.14;
struct Fn { unsigned (*f)(u32); }; static const Fn fns[]={{later}};
inline const double& pick(const double&a){return a;}
unsigned later(unsigned x){return x^5;}
unsigned long long compute(unsigned seed){ Pool p; Node*n=new(p) Node(seed,nullptr); Node*m=new Node(2,n); unsigned r=m->next->v; delete m; assert(r==seed); Inh i(3); unsigned (Anon::*pm)()const=&Anon::get; Anon an{4};
 return r+(Mod(seed)+Mod(50)).v+i.x+i.y+(an.*pm)()+Out<int>::In().f(1)+Out<int>().g(3u)+later(seed)+int(Fl::a|Fl::b)+names[seed&1][1]+greeting[seed&1]+pick(kPi)+fns[0].f(seed)+std::abs(-3)+unsigned(std::sqrt(16.0)+std::floor(2.5f));}
#pragma clang force_cuda_host_device end
#include "probe.h"
