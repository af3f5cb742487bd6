struct S {
  void f(int, char *) const;
  void f(int, int);
  void f(long, const double &) const;
  static void f(S, S);
};
void caller(const S s, short n) { s.f(n, 1); }  // explain
