__host__ int twin();
__device__ int twin();
__host__ __device__ int both();
__host__ __device__ int both() { return 1; }
__host__ __device__ int forgotten();
int forgotten() { return 2; }  // fires
struct S { __device__ int f(); };
int S::f() { return 3; }  // fires
struct Base { virtual void f(); virtual void g(); };
struct Derived : Base {
  void f() override;
  __device__ void g() override;  // fires
};
