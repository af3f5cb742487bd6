// Not C++: the syntax that CUDA adds.
template <int> void k(int);
template <int> constexpr int n = 1;
void f(int a) {
    k<1><<<a >> 1, a > 2 ? 1 : 2>>>(a);
    k<1><<<1, n<2>>>>(a);
    [] __device__ (int) {};
}
