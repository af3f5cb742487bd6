#define TWICE(x) (g(x) + g(x))
int f(int), g(int);
int caller() {
  int n = 1;  // explain
#ifdef __CUDA_ARCH__
  f(n);  // explain
#endif
  return f(g(n)) + TWICE(
    f(2));  // explain
}
static_assert(sizeof(int) == 4);  // explain
// run: explain FILE:8:12
// run: explain FILE:8:20
// run: explain FILE:8:3
// run: explain FILE:1
// run: explain FILE:99
// run: explain missing.cu:1
// run: explain FILE
