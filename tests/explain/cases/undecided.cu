template <int N> struct Endless { using type = typename Endless<N + 1>::type; };
int f(int);
__global__ void kernel() {
  f(Endless<0>::type());  // explain
}
// run: calls FILE
// run: graph FILE
// run: graph FILE --why f
