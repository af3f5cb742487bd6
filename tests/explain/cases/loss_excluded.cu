struct Pinned {
  Pinned(const Pinned &);
  Pinned(Pinned &&) = delete;
};
struct S {
  Pinned pinned;
  S(const S &) = default;
  S(S &&) = default;
};
void caller(S &s) { S moved(static_cast<S &&>(s)); }  // explain
