template <class T> struct S {
  void f(int) requires(sizeof(T) == 1);
  void f(long);
};
void caller(S<int> s) { s.f(1); }  // explain
