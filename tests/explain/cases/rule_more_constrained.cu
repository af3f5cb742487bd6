template <class T> struct S {
  void f();
  void f() requires(sizeof(T) > 1);
};
void caller(S<int> s) { s.f(); }  // explain
