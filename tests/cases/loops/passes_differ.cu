// about: a loop is refused if the two passes see other data, or if only the host's has it
// expect: rejected
struct Padded {
#ifdef __CUDA_ARCH__
  char extra;
#endif
  char value;
  int last;
};
void fill(int *out, Padded padded) {
#pragma hdpp kernel for  // error
  for (int i = 0; i < 4; i++) out[i] = padded.value;
#ifndef __CUDA_ARCH__
#pragma hdpp kernel for  // error
  for (int i = 0; i < 4; i++) out[i] = 1;
#endif
}
