#ifndef GUARDED
#define GUARDED
#pragma GCC system_header
int guarded = __CUDA_ARCH__;
#endif
