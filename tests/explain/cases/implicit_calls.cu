struct S { __host__ __device__ S(); ~S(); };
enum E { e };
int operator+(E, int);
void f(int);
void f(long);
__host__ __device__ void destroys() { S s; }  // explain --side device
void (*pointer)(long) = f;  // explain
int adds() { return e + 1; }  // explain
