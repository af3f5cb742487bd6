template <class T> __global__ void same(T *) {}
template <class T> __global__ void differs(T *) {}
#ifdef __CUDA_ARCH__
typedef float Real;
#else
typedef double Real;
#endif
void launch(void *data) {
  same<<<1, 1>>>((int *)data);
  differs<<<1, 1>>>((Real *)data);  // fires
}
