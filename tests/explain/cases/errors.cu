void f(int, long);
void f(long, int);
void gone(int) = delete;
struct S { int member(); };
void caller() {
  f(1, 1);  // explain
  f("a", 1);  // explain
  gone(1);  // explain
  undeclared(1);  // explain
}
__device__ int on_device(S s) { return s.member(); }  // explain
