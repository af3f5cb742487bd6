/* The part of the CUDA driver API that the shim calls, so that hdpp builds with no toolkit.
 * tests/validate/signatures.c holds each row against the toolkit's cuda.h. */
#include <stddef.h>

typedef unsigned long long hdpp_address;
struct CUctx_st;
struct CUmod_st;
struct CUfunc_st;
struct CUstream_st;

/* The name in cuda.h, the symbol that it stands for, and the parameters. Enumerations are `unsigned`. */
#define HDPP_DRIVER_FUNCTIONS(X) \
  X(cuGetErrorName, cuGetErrorName, (unsigned, const char **)) \
  X(cuInit, cuInit, (unsigned)) \
  X(cuDriverGetVersion, cuDriverGetVersion, (int *)) \
  X(cuDeviceGet, cuDeviceGet, (int *, int)) \
  X(cuDeviceGetName, cuDeviceGetName, (char *, int, int)) \
  X(cuDeviceGetAttribute, cuDeviceGetAttribute, (int *, unsigned, int)) \
  X(cuDevicePrimaryCtxRetain, cuDevicePrimaryCtxRetain, (struct CUctx_st **, int)) \
  X(cuCtxSetCurrent, cuCtxSetCurrent, (struct CUctx_st *)) \
  X(cuCtxSynchronize, cuCtxSynchronize, (void)) \
  X(cuModuleLoadDataEx, cuModuleLoadDataEx, (struct CUmod_st **, const void *, unsigned, unsigned *, void **)) \
  X(cuModuleGetFunction, cuModuleGetFunction, (struct CUfunc_st **, struct CUmod_st *, const char *)) \
  X(cuModuleGetGlobal, cuModuleGetGlobal_v2, (hdpp_address *, size_t *, struct CUmod_st *, const char *)) \
  X(cuMemAlloc, cuMemAlloc_v2, (hdpp_address *, size_t)) \
  X(cuMemcpyHtoD, cuMemcpyHtoD_v2, (hdpp_address, const void *, size_t)) \
  X(cuMemcpyDtoH, cuMemcpyDtoH_v2, (void *, hdpp_address, size_t)) \
  X(cuCtxSetLimit, cuCtxSetLimit, (unsigned, size_t)) \
  X(cuLaunchKernel, cuLaunchKernel, \
    (struct CUfunc_st *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, struct CUstream_st *, \
     void **, void **))

#define HDPP_DRIVER_CONSTANTS(X) \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
  X(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, 88) \
  X(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, 89) \
  X(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES, 100) \
  X(CU_JIT_ERROR_LOG_BUFFER, 5) \
  X(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6) \
  X(CU_LIMIT_STACK_SIZE, 0)
