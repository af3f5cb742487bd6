struct S {
  operator short();
  operator double();
};
int caller(S s) { return s; }  // explain
