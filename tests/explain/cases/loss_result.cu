struct S {
  operator char *();
  operator int();
};
int caller(S s) { return s; }  // explain
