// about: a host call in a dead branch is no error, in each kind of expression and statement
// expect: same
#include "host_types.h"
#pragma clang force_cuda_host_device begin
inline unsigned id(unsigned x) { return x; }
inline unsigned byval(H h) { return h.v; }
inline unsigned defaulted(unsigned x = host(1)) { return x; }
struct Initialized { unsigned v = host(2); };
struct Destroyed { D d; };
struct Derived : H { Derived(unsigned x) : H(x) {} };
inline unsigned forms(bool live, unsigned s) {
  P p{s};
  if (live) { s = host(s); }
  if (live) { s += 2*host(s)+1; }
  if (live) { unsigned a[2]={1,host(s)}; s=a[s&1]; }
  if (live) { s = s>2 ? host(s) : 1; }
  if (live) { s = s && host(s); }
  if (live) { if (host(s)) s=2; }
  if (live) { while (s<host(s)) s++; }
  if (live) { do s=host(s); while(s<9); }
  if (live) { for(;s<9;s+=host(s)){} }
  if (live) { switch(host(s)){case 1: s=3;} }
  if (live) { s=id(id(host(s))); }
  if (live) { s=ns::q(s); }
  if (live) { s=::host(s); }
  if (live) { s=th<unsigned>(s); }
  if (live) { s=(host)(s); }
  if (live) { s=(unsigned)host(s); }
  if (live) { s=static_cast<unsigned>(p); }
  if (live) { s=p; }
  if (live) { s=1+p; }
  if (live) { s=id(p); }
  if (live) { return p; }
  if (live) { s=p[1]; }
  if (live) { s=p(); }
  if (live) { ++p; s=p.v; }
  if (live) { p=s+1; s=p.v; }
  if (live) { s=p->v; }
  if (live) { s=*p; }
  if (live) { s=!p; }
  if (live) { s=(&p)->get(); }
  if (live) { s=P::s(); }
  if (live) { s=P{s}.get(); }
  if (live) { for(unsigned x:p) s+=x; }
  if (live) { {D d{&s};} }
  if (live) { D{&s}; }
  if (live) { D*d=new D{&s}; delete d; }
  if (live) { s=(new N{s})->v; }
  if (live) { s=H(s).v; }
  if (live) { H h=s; s=h.v; }
  if (live) { H h{s}; s=h.v; }
  if (live) { s=byval(s); }
  if (live) { s=[&]{return host(s);}(); }
  if (live) { A a{1,host(s)}; s=a.b; }
  if (live) { unsigned*q=&s; *q=p; }
  if (live) { unsigned a[2]={}; a[s&1]=p; s=a[0]; }
  if (live) { if(s) s=1; else s=p; }
  if (live) { const unsigned x=1, y=host(s); s=x+y; }
  if (live) { s=sizeof(s)+-host(s); }
  if (live) { if(unsigned x=p) s=x; }
  if (live) { s=s<3?1:s<9?p:2; }
  if (live) { auto f=[](auto x){return x.get();}; s=f(p); }
  if (live) { s=defaulted(); }
  if (live) { s=Initialized().v; }
  if (live) { Initialized m; s=m.v; }
  if (live) { Destroyed w{{&s}}; }
  if (live) { s=Derived(s).v; }
  if (live) s -= p; else if (live) ++p;
  s += live ? host(s) : 1;
  s += live && host(s);
  return s;
}
inline unsigned long long compute(unsigned seed) { return forms(false, seed); }
#pragma clang force_cuda_host_device end
#include "probe.h"
