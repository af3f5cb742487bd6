struct S {
  explicit S(int);
  S(long);
};
S s = 1;  // explain
