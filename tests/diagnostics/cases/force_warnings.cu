#define WORD begin
#pragma clang force_cuda_host_device WORD
#pragma clang force_cuda_host_device
#pragma clang force_cuda_host_device (begin)
#pragma clang force_cuda_host_device end now
#pragma clang force_cuda_host_device_begin
#pragma clang force_cuda_host_device begin
