// flags: --rules=build
#pragma clang force_cuda_host_device begin
struct Base { virtual int get() const { return 1; } };
struct Derived : Base { int extra; };
int extra(Base *base) { return dynamic_cast<Derived *>(base)->extra; }  // fires
int only_on_the_host(Base *base) { return dynamic_cast<Derived *>(base)->extra; }
int count() {
  thread_local int calls;  // fires
  return ++calls;
}
__global__ void kernel(Base *base, int *out) { *out = extra(base) + count(); }
