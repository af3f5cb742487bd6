/* A stand-in for libcuda.so.1, written against the toolkit's cuda.h. scripts/ptxdevice.py runs the PTX.
 *
 * STAND_IN_DEVICE is that script's path. STAND_IN_FAIL=FUNCTION:CODE makes a function fail, and with the code 0
 * crash. STAND_IN_VERSION is the driver's version. The order of calls is checked as the real driver checks it. */
#define _GNU_SOURCE
#include <cuda.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static FILE *requests, *answers;
static char *answer;
static int is_initialized, has_context;
static CUresult pending;

static CUresult enter(const char *name, int needs_context) {
  const char *planned = getenv("STAND_IN_FAIL");
  size_t length = strlen(name);
  if (planned && !strncmp(planned, name, length) && planned[length] == ':') {
    if (!atoi(planned + length + 1)) raise(SIGKILL);
    return (CUresult)atoi(planned + length + 1);
  }
  if (!is_initialized) return CUDA_ERROR_NOT_INITIALIZED;
  return needs_context && !has_context ? CUDA_ERROR_INVALID_CONTEXT : CUDA_SUCCESS;
}

#define ENTER(needs_context) \
  for (CUresult refusal = enter(__func__, needs_context); refusal;) return refusal

static void send_bytes(const void *bytes, size_t size) {
  fputc(' ', requests);
  for (size_t i = 0; i < size; ++i) fprintf(requests, "%02x", ((const unsigned char *)bytes)[i]);
}

/* Ends the request. An answer is a result code, a space and some text, which is left in `answer`. */
static CUresult ask(void) {
  static char *line;
  static size_t capacity;
  fputc('\n', requests);
  fflush(requests);
  if (getline(&line, &capacity, answers) < 0) return CUDA_ERROR_UNKNOWN;
  return (CUresult)strtol(line, &answer, 10);
}

CUresult cuGetErrorName(CUresult error, const char **name) {
#define NAME(code) if (error == code) return *name = #code, CUDA_SUCCESS;
  NAME(CUDA_ERROR_INVALID_VALUE) NAME(CUDA_ERROR_OUT_OF_MEMORY) NAME(CUDA_ERROR_NOT_INITIALIZED)
  NAME(CUDA_ERROR_NO_DEVICE) NAME(CUDA_ERROR_INVALID_CONTEXT) NAME(CUDA_ERROR_INVALID_PTX) NAME(CUDA_ERROR_NOT_FOUND)
  NAME(CUDA_ERROR_ILLEGAL_ADDRESS) NAME(CUDA_ERROR_LAUNCH_FAILED) NAME(CUDA_ERROR_UNKNOWN)
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuInit(unsigned flags) {
  is_initialized = !flags;
  return enter(__func__, 0);
}

CUresult cuDriverGetVersion(int *version) {
  ENTER(0);
  *version = getenv("STAND_IN_VERSION") ? atoi(getenv("STAND_IN_VERSION")) : CUDA_VERSION;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) { ENTER(0); *device = ordinal; return CUDA_SUCCESS; }
CUresult cuCtxSetCurrent(CUcontext context) { ENTER(0); has_context = context != NULL; return CUDA_SUCCESS; }
CUresult cuCtxSetLimit(CUlimit limit, size_t value) { ENTER(1); return CUDA_SUCCESS; }
CUresult cuCtxSynchronize(void) { ENTER(1); return pending; }

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
  ENTER(0);
  snprintf(name, size, "PTX interpreter");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  ENTER(0);
  *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : 0;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  int down[2], up[2];
  ENTER(0);
  if (pipe(down) || pipe(up)) return CUDA_ERROR_UNKNOWN;
  if (!fork()) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(down[0], 0), dup2(up[1], 1), close(down[1]);
    execlp("python3", "python3", "-B", getenv("STAND_IN_DEVICE"), (char *)NULL);
    _exit(127);
  }
  close(up[1]);
  requests = fdopen(down[1], "w"), answers = fdopen(up[0], "r");
  *context = (CUcontext)&has_context;
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options, void **values) {
  char *log = NULL;
  size_t log_size = 0;
  ENTER(1);
  for (unsigned i = 0; i < count; ++i) {
    if (options[i] == CU_JIT_ERROR_LOG_BUFFER) log = values[i];
    if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) log_size = (size_t)values[i];
  }
  if (!strncmp(image, "\177ELF", 4)) { /* The interpreter runs no machine code. */
    const unsigned char *header = image;
    snprintf(log, log_size, "a cubin for sm_%d", header[header[8] < 8 ? 48 : 49]);
    return CUDA_ERROR_INVALID_VALUE;
  }
  fputs("load", requests);
  send_bytes(image, strlen(image));
  CUresult result = ask();
  snprintf(log, log_size, "%s", answer + 1);
  *module = (CUmodule)&has_context;
  return result;
}

/* A function is its name and then the sizes of its parameters. */
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  ENTER(1);
  fprintf(requests, "function %s", name);
  CUresult result = ask();
  *function = (CUfunction)strdup(answer + 1);
  return result;
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule module, const char *name) {
  ENTER(1);
  fprintf(requests, "variable %s", name);
  CUresult result = ask();
  sscanf(answer, "%llu %zu", address, size);
  return result;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size) {
  ENTER(1);
  fprintf(requests, "allocate %zu", size);
  CUresult result = ask();
  sscanf(answer, "%llu", address);
  return result;
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t size) {
  ENTER(1);
  fprintf(requests, "write %llu", to);
  send_bytes(from, size);
  return ask();
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t size) {
  ENTER(1);
  fprintf(requests, "read %llu %zu", from, size);
  CUresult result = ask();
  for (size_t i = 0; i < size && !result; ++i) sscanf(answer + 1 + 2 * i, "%2hhx", (unsigned char *)to + i);
  return result;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid, unsigned grid_y, unsigned grid_z, unsigned block,
                        unsigned block_y, unsigned block_z, unsigned shared, CUstream stream, void **arguments,
                        void **extra) {
  ENTER(1);
  if (!grid || !block || block > 1024 || grid_y * grid_z * block_y * block_z != 1) return CUDA_ERROR_INVALID_VALUE;
  char *sizes = (char *)function + strcspn((char *)function, " \n");
  fprintf(requests, "launch %.*s %u %u", (int)(sizes - (char *)function), (char *)function, grid, block);
  for (size_t size; (size = strtoul(sizes, &sizes, 10));) send_bytes(*arguments++, size);
  pending = ask();
  return CUDA_SUCCESS;
}
