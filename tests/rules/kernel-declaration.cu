__global__ auto fine() {}
__global__ int gives_value();  // fires
struct S {
  static __global__ void shared();
  __global__ void own();  // fires
};
