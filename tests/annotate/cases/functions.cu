// flags: --expt-relaxed-constexpr
namespace geometry {
int area(int side);
[[nodiscard]] static inline int square(int x) { return x * x; }
int area(int side) { return square(side); }
int never_called(int x) { return x; }
constexpr int relaxed(int x) { return x + 1; }
template <class T> constexpr T same(T x) { return x; }
template <class T> constexpr T not_always_constexpr(T x) { return x; }
int one(), two();
int one() { return 1; }
extern "C" int for_c() { return 2; }
__host__ int written_for_the_host() { return 3; }

template <class T> struct Box {
  explicit Box(T value);
  Box(const Box &) = default;
  ~Box() {}
  operator T() const { return value; }
  friend Box operator+(Box a, Box b) { return Box(a.value + b.value); }
  T unused() const { return value; }
  T value;
};
template <class T>
Box<T>::Box(T value) : value(value) {}
}

__global__ void kernel(int *out) {
  using namespace geometry;
  *out = area(2) + relaxed(*out) + one() + for_c() + same(1) + not_always_constexpr(Box<int>(1) + Box<int>(2));
}
