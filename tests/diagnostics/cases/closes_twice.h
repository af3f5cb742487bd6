#define END _Pragma("clang force_cuda_host_device end")
#define FINISH() END
#pragma clang force_cuda_host_device begin
FINISH()
	FINISH()
