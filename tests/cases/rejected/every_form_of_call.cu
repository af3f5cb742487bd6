// about: a live host call is found in each kind of expression and statement
// expect: rejected
#include "host_types.h"
#pragma clang force_cuda_host_device begin
inline unsigned id(unsigned x) { return x; }
inline unsigned byval(H h) { return h.v; }
template <int> struct Form {};
inline unsigned defaulted(unsigned x = host(1)) { return x; } // error
inline unsigned form(Form<0>, unsigned s, P p) { s = host(s); return s; } // error
inline unsigned form(Form<1>, unsigned s, P p) { s += 2*host(s)+1; return s; } // error
inline unsigned form(Form<2>, unsigned s, P p) { unsigned a[2]={1,host(s)}; s=a[s&1]; return s; } // error
inline unsigned form(Form<3>, unsigned s, P p) { s = s>2 ? host(s) : 1; return s; } // error
inline unsigned form(Form<4>, unsigned s, P p) { s = s && host(s); return s; } // error
inline unsigned form(Form<5>, unsigned s, P p) { if (host(s)) s=2; return s; } // error
inline unsigned form(Form<6>, unsigned s, P p) { while (s<host(s)) s++; return s; } // error
inline unsigned form(Form<7>, unsigned s, P p) { do s=host(s); while(s<9); return s; } // error
inline unsigned form(Form<8>, unsigned s, P p) { for(;s<9;s+=host(s)){} return s; } // error
inline unsigned form(Form<9>, unsigned s, P p) { switch(host(s)){case 1: s=3;} return s; } // error
inline unsigned form(Form<10>, unsigned s, P p) { s=id(id(host(s))); return s; } // error
inline unsigned form(Form<11>, unsigned s, P p) { s=ns::q(s); return s; } // error
inline unsigned form(Form<12>, unsigned s, P p) { s=::host(s); return s; } // error
inline unsigned form(Form<13>, unsigned s, P p) { s=th<unsigned>(s); return s; } // error
inline unsigned form(Form<14>, unsigned s, P p) { s=(host)(s); return s; } // error
inline unsigned form(Form<15>, unsigned s, P p) { s=(unsigned)host(s); return s; } // error
inline unsigned form(Form<16>, unsigned s, P p) { s=static_cast<unsigned>(p); return s; } // error
inline unsigned form(Form<17>, unsigned s, P p) { s=p; return s; } // error
inline unsigned form(Form<18>, unsigned s, P p) { s=1+p; return s; } // error
inline unsigned form(Form<19>, unsigned s, P p) { s=id(p); return s; } // error
inline unsigned form(Form<20>, unsigned s, P p) { return p; return s; } // error
inline unsigned form(Form<21>, unsigned s, P p) { s=p[1]; return s; } // error
inline unsigned form(Form<22>, unsigned s, P p) { s=p(); return s; } // error
inline unsigned form(Form<23>, unsigned s, P p) { ++p; s=p.v; return s; } // error
inline unsigned form(Form<24>, unsigned s, P p) { p=s+1; s=p.v; return s; } // error
inline unsigned form(Form<25>, unsigned s, P p) { s=p->v; return s; } // error
inline unsigned form(Form<26>, unsigned s, P p) { s=*p; return s; } // error
inline unsigned form(Form<27>, unsigned s, P p) { s=!p; return s; } // error
inline unsigned form(Form<28>, unsigned s, P p) { s=(&p)->get(); return s; } // error
inline unsigned form(Form<29>, unsigned s, P p) { s=P::s(); return s; } // error
inline unsigned form(Form<30>, unsigned s, P p) { s=P{s}.get(); return s; } // error
inline unsigned form(Form<31>, unsigned s, P p) { for(unsigned x:p) s+=x; return s; } // error
inline unsigned form(Form<32>, unsigned s, P p) { {D d{&s};} return s; } // error
inline unsigned form(Form<33>, unsigned s, P p) { D{&s}; return s; } // error
inline unsigned form(Form<34>, unsigned s, P p) { D*d=new D{&s}; delete d; return s; } // error
inline unsigned form(Form<35>, unsigned s, P p) { s=(new N{s})->v; return s; } // error
inline unsigned form(Form<36>, unsigned s, P p) { s=H(s).v; return s; } // error
inline unsigned form(Form<37>, unsigned s, P p) { H h=s; s=h.v; return s; } // error
inline unsigned form(Form<38>, unsigned s, P p) { H h{s}; s=h.v; return s; } // error
inline unsigned form(Form<39>, unsigned s, P p) { s=byval(s); return s; } // error
inline unsigned form(Form<40>, unsigned s, P p) { s=[&]{return host(s);}(); return s; } // error
inline unsigned form(Form<41>, unsigned s, P p) { A a{1,host(s)}; s=a.b; return s; } // error
inline unsigned form(Form<42>, unsigned s, P p) { unsigned*q=&s; *q=p; return s; } // error
inline unsigned form(Form<43>, unsigned s, P p) { unsigned a[2]={}; a[s&1]=p; s=a[0]; return s; } // error
inline unsigned form(Form<44>, unsigned s, P p) { if(s) s=1; else s=p; return s; } // error
inline unsigned form(Form<45>, unsigned s, P p) { const unsigned x=1, y=host(s); s=x+y; return s; } // error
inline unsigned form(Form<46>, unsigned s, P p) { s=sizeof(s)+-host(s); return s; } // error
inline unsigned form(Form<47>, unsigned s, P p) { l: s=host(s); return s; } // error
inline unsigned form(Form<48>, unsigned s, P p) { if(unsigned x=p) s=x; return s; } // error
inline unsigned form(Form<49>, unsigned s, P p) { s=s<3?1:s<9?p:2; return s; } // error
inline unsigned form(Form<50>, unsigned s, P p) { auto f=[](auto x){return x.get();}; s=f(p); return s; } // error
inline unsigned any(Form<51>, unsigned, unsigned s) { return s; }
template <int I> unsigned any(Form<I> f, unsigned which, unsigned s) { return which == I ? form(f, s, P{s}) : any(Form<I + 1>(), which, s); }
inline unsigned long long compute(unsigned seed) { return seed & 1 ? defaulted() : any(Form<0>(), seed >> 8, seed); }
#pragma clang force_cuda_host_device end
#include "probe.h"
