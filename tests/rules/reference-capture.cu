template <class F> __global__ void apply(F f) { f(); }
void launch(int n) {
  const int fixed = 2;
  apply<<<1, 1>>>([=] { return n; });
  apply<<<1, 1>>>([&] { return sizeof n + fixed; });
  apply<<<1, 1>>>([&] { return n; });  // fires
}
