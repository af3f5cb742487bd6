template <class F> __global__ void apply(F f) { f(); }
struct Job { int size; void start(int); };
void Job::start(int n) {
  apply<<<1, 1>>>([=] { return n; });
  apply<<<1, 1>>>([*this] { return size; });
  apply<<<1, 1>>>([=] { return size; });  // fires
}
