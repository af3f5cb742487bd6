struct S {
  int operator<=>(const S &) const;
  bool operator<(const S &) const;
  bool operator==(int) const;
};
bool caller(S a, S b) { return a < b; }  // explain
bool reversed(S a) { return 1 == a; }  // explain
bool fails(S a) { return "one" == a; }  // explain
