// about: launches that are wrong in one way each, and their well-formed neighbours
// expect: diagnostics
__global__ void kernel(int) {}
template <class T> __global__ void generic(T) {}
__global__ void overloaded(int) {}
void overloaded(char *) {}
void plain(int) {}
int valued(int);
__device__ void on_device(int) {}
struct Functor { void operator()(int); void member(int); static __global__ void inner(int); };
void a() { kernel<<<1>>>(1); }  // error
void b() { kernel<<<1, 1, 0, 0, 0>>>(1); }  // error
void c() { kernel<<<1, 1>>>(); }  // error
void d() { kernel<<<1, 1>>>(1, 2); }  // error
void e() { kernel(1); }  // error
void f() { plain<<<1, 1>>>(1); }  // error
void g() { on_device<<<1, 1>>>(1); }  // error
void j() { void (*p)(int) = kernel; p<<<1, 1>>>(1); (*p)<<<1, 1>>>(1); p(1); }
void k() { int (*p)(int) = valued; p<<<1, 1>>>(1); }  // error
void l() { overloaded<<<1, 1>>>(1); overloaded(nullptr); }
void m() { overloaded<<<1, 1>>>(nullptr); }  // error
void n() { generic(1); }  // error
void o() { generic<int><<<1, 1>>>(1); (kernel)<<<1, 1>>>(1); (&kernel)<<<1, 1>>>(1); Functor::inner<<<1, 1>>>(1); }
template <class T> void unused() { kernel<<<T(), 1>>>(1); }
template <class K> void through(K k) { k<<<1, 1>>>(1); }
void v() { through(kernel); through(generic<int>); }
void x() { using T = decltype(kernel<<<1, 1>>>(1)); }
void ab() { (*kernel)(1); (&kernel)(1); }  // error
__device__ void ac() { kernel(1); }  // error
__global__ void ad() { kernel<<<1, 1>>>(1); }  // error
__host__ __device__ void ae() { kernel(1); }  // error
template <void (*K)(int)> void fixed() { K<<<1, 1>>>(1); }
void af() { fixed<kernel>(); }
