// about: a class's allocation functions, overloaded by target and defined outside it
// expect: diagnostics
typedef decltype(sizeof 0) size;
struct Pair {
  __host__ static void *operator new(size); __device__ static void *operator new(size);
  __host__ void operator delete(void *); __device__ void operator delete(void *);
  __host__ void *operator new[](size); __device__ void *operator new[](size);
  __host__ void operator delete[](void *); __device__ void operator delete[](void *);
};
__host__ void *Pair::operator new(size) { return (void *)1; }
__device__ void *Pair::operator new(size) { return (void *)1; }
__host__ void Pair::operator delete(void *) {}
__device__ void Pair::operator delete(void *) {}
void host_pair() { delete new Pair; delete[] new Pair[2]; }
__device__ void device_pair() { delete new Pair; delete[] new Pair[2]; }
__host__ __device__ void both_pair() { delete new Pair; }

struct Again {
  __host__ static void *operator new(size);
  __host__ static void *operator new(size);  // error
  __device__ static void *operator new(size);
  __host__ __device__ static void *operator new(size);  // error
  __host__ static void operator delete(void *);
  __host__ static void operator delete(void *);  // error
  __device__ static void operator delete(void *);
  __host__ __device__ static void operator delete(void *);  // error
};
void host_again() { delete new Again; }
__device__ void device_again() { delete new Again; }

struct Both {
  __host__ __device__ static void *operator new(size);
  __device__ static void *operator new(size);  // error
  __host__ __device__ static void operator delete(void *);
  __host__ static void operator delete(void *);  // error
};
void host_both() { delete new Both; }
__device__ void device_both() { delete new Both; }

struct Sized { __host__ void operator delete(void *); __device__ void operator delete(void *, size); };
struct Sized2 { __device__ void operator delete(void *); __host__ __device__ void operator delete(void *, size); };
struct Sized3 { __host__ void operator delete(void *); __host__ __device__ void operator delete(void *, size); };
template <class T> __host__ __device__ void drop(T *p) { delete p; }
void host_sized(Sized *a, Sized2 *b, Sized3 *c) { delete a; delete b; delete c; drop(a); drop(b); drop(c); }
__device__ void device_sized(Sized *a, Sized2 *b, Sized3 *c) { delete a; delete b; delete c; drop(a); drop(b); drop(c); }
struct HostOnly { void *operator new(size); void operator delete(void *); };
struct NewOnly { __device__ void *operator new(size); void operator delete(void *); __device__ NewOnly(); };
__device__ void device_host_only() { new HostOnly; }  // error
__device__ void device_host_only(HostOnly *p) { delete p; }  // error
__device__ void device_global(HostOnly *p) { ::delete p; ::new HostOnly; }
__device__ void device_new_only() { new NewOnly; }
struct Derived : Pair { virtual __host__ __device__ ~Derived() {} };
__device__ void device_derived() { delete new Derived; }
struct Placed { __device__ void *operator new(size, int); __host__ void *operator new(size, int); __device__ void operator delete(void *, int); };
__device__ void device_placed() { new (1) Placed; }
