struct Same { int a; double b; };
struct Moved {
#ifndef __CUDA_ARCH__
  void *cache;
#endif
  int size;
};
struct Outer { char tag; Moved moved[2]; };
__global__ void fine(Same, Moved *) {}
__global__ void broken(Outer outer) {}  // fires
