int f(int);
int f(double);
template <class F> int apply(F function) { return function(1.0); }
int caller() {
  auto plain = [] {
    return f(1);  // explain
  };
  struct Local { int get() { return f(2); } };  // explain
  return plain() + Local().get() + apply([](auto x) { return f(x); });
}
// run: explain FILE:9:62
struct S { int member = f(3); };  // explain
S s;
