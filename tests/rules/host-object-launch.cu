// flags: --rules=build -Wno-kernel-parameter
struct Shape { __host__ __device__ virtual int sides() const { return 3; } int colour; };
__host__ __device__ int sides_of(const Shape &shape) { return shape.sides(); }
__global__ void calls(Shape shape, int *out) { *out = sides_of(shape); }
__global__ void reads(Shape shape, int *out) { *out = shape.colour; }
void launch(int *out) {
  calls<<<1, 1>>>(Shape(), out);  // fires
  reads<<<1, 1>>>(Shape(), out);
}
