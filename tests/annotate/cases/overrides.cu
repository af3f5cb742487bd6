// flags: -rdc=true
struct Shape {
  virtual int area() const = 0;
  virtual int only_for_the_host() const;
};
struct Square : Shape {
  int area() const override { return 4; }
  int only_for_the_host() const override;
};
struct Circle : Shape {
  int area() const override;
};
int pi() { return 3; }
// Once it has the attributes of its family, other files' kernels may call it, and so `pi` needs them too.
int Circle::area() const { return pi(); }

__global__ void kernel(const Shape *shape, int *out) { *out = shape->area(); }
