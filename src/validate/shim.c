/* hdpp's side of the CUDA driver API: one device, one module, one launch.
 *
 * Each function returns 0, or else fills the fault with the call that failed and the driver's name for its
 * error. Nothing is released, since the process ends after the launch. */
#include "driver.h"

#define CONSTANT(name, value) name = value,
enum { HDPP_DRIVER_CONSTANTS(CONSTANT) };

#define POINTER(name, symbol, parameters) static unsigned(*name) parameters;
HDPP_DRIVER_FUNCTIONS(POINTER)

struct hdpp_fault {
  const char *call;
  const char *name; /* null if the driver has none for the code */
  unsigned code;    /* 0 if the driver lacks the function */
};

struct hdpp_device {
  char name[256];
  int major, minor, driver_version;
  int shares_managed, reaches_pageable, shares_page_tables;
};

static struct CUmod_st *module;

static int fail(struct hdpp_fault *fault, const char *call, unsigned code) {
  *fault = (struct hdpp_fault){call, NULL, code};
  if (code && cuGetErrorName(code, &fault->name)) fault->name = NULL;
  return 1;
}

#define TRY(name, ...) \
  do { \
    unsigned code = name(__VA_ARGS__); \
    if (code) return fail(fault, #name, code); \
  } while (0)

typedef void (*hdpp_function)(void);

int hdpp_shim_open(hdpp_function (*find)(const void *, const char *), const void *library, struct hdpp_device *about,
                   struct hdpp_fault *fault) {
  int device;
#define FIND(name, symbol, parameters) \
  if (!(name = (unsigned(*) parameters)find(library, #symbol))) return fail(fault, #symbol, 0);
  HDPP_DRIVER_FUNCTIONS(FIND)
  TRY(cuInit, 0);
  TRY(cuDriverGetVersion, &about->driver_version);
  TRY(cuDeviceGet, &device, 0);
  TRY(cuDeviceGetName, about->name, sizeof about->name - 1, device);
  TRY(cuDeviceGetAttribute, &about->major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
  TRY(cuDeviceGetAttribute, &about->minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
  TRY(cuDeviceGetAttribute, &about->shares_managed, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, device);
  TRY(cuDeviceGetAttribute, &about->reaches_pageable, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, device);
  TRY(cuDeviceGetAttribute, &about->shares_page_tables, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES, device);
  return 0;
}

/* The JIT compiler's complaints go to `log`. A `stack_size` of 0 leaves that to the driver. */
int hdpp_shim_load(const void *image, size_t stack_size, char *log, size_t log_size, struct hdpp_fault *fault) {
  int device;
  struct CUctx_st *context;
  unsigned options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, (void *)log_size};
  TRY(cuDeviceGet, &device, 0);
  TRY(cuDevicePrimaryCtxRetain, &context, device);
  TRY(cuCtxSetCurrent, context);
  if (stack_size) TRY(cuCtxSetLimit, CU_LIMIT_STACK_SIZE, stack_size);
  TRY(cuModuleLoadDataEx, &module, image, 2, options, values);
  return 0;
}

int hdpp_shim_allocate(const void *contents, size_t size, hdpp_address *address, struct hdpp_fault *fault) {
  TRY(cuMemAlloc, address, size);
  TRY(cuMemcpyHtoD, *address, contents, size);
  return 0;
}

int hdpp_shim_variable(const char *name, hdpp_address *address, size_t *size, struct hdpp_fault *fault) {
  TRY(cuModuleGetGlobal, address, size, module, name);
  return 0;
}

int hdpp_shim_launch(const char *entry, unsigned grid, unsigned block, void **arguments, struct hdpp_fault *fault) {
  struct CUfunc_st *kernel;
  TRY(cuModuleGetFunction, &kernel, module, entry);
  TRY(cuLaunchKernel, kernel, grid, 1, 1, block, 1, 1, 0, NULL, arguments, NULL);
  return 0;
}

int hdpp_shim_synchronize(struct hdpp_fault *fault) {
  TRY(cuCtxSynchronize, );
  return 0;
}

int hdpp_shim_read(void *to, hdpp_address from, size_t size, struct hdpp_fault *fault) {
  TRY(cuMemcpyDtoH, to, from, size);
  return 0;
}
