#include "main.cu"
#pragma clang force_cuda_host_device end
banned JOIN(+, -)
