struct Shape { __host__ __device__ virtual int area(); };
__global__ void by_pointer(Shape *, int);
__global__ void by_value(Shape);  // fires
__global__ void by_reference(int &);  // fires
