// Opens a region after the C library's headers, which clang has declared for the device already.
#include <cassert>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#pragma clang force_cuda_host_device begin
