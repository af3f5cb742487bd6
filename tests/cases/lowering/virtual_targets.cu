// about: a member with another target hides a virtual function, and a forced one overrides a host-device one
// expect: host=1415,1415,1415 device=1425,1425,1425
struct Base {
  __host__ __device__ virtual unsigned hidden() const { return 1; }
  __host__ __device__ virtual unsigned overridden() const { return 3; }
};
struct OnDevice : Base {
  __device__ unsigned hidden() const;
};
__device__ unsigned OnDevice::hidden() const { return 2; }

#pragma clang force_cuda_host_device begin
struct Forced : Base {
  unsigned overridden() const override { return 4; }
};
struct ForcedBase {
  virtual unsigned get() const { return 6; }
};
#pragma clang force_cuda_host_device end
struct Written : ForcedBase {
  __host__ __device__ unsigned get() const override { return 5; }
};

__host__ __device__ unsigned long long compute(unsigned) {
  const OnDevice on_device{};
  const Forced forced{};
  const Written written{};
  const Base &first = on_device, &second = forced;
#ifdef __CUDA_ARCH__
  const unsigned direct = on_device.hidden();
#else
  const unsigned direct = 1;
#endif
  return first.hidden() * 1000 + second.overridden() * 100 + direct * 10 + static_cast<const ForcedBase &>(written).get();
}
#include "probe.h"
