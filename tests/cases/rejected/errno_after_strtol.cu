// about: the supplied strtol sets no errno, so a kernel that reads it must not build
// expect: rejected
#include <cerrno>
#include <cstdlib>
#pragma clang force_cuda_host_device begin
inline unsigned long long compute(unsigned seed) {
  const long value = strtol("99999999999999999999", nullptr, 10);
  return errno == ERANGE ? seed : value;  // error
}
#pragma clang force_cuda_host_device end
#include "probe.h"
