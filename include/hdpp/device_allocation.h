// nvcc's `operator new` gives null when the heap is full, and nothing tests for that. These stop the kernel.
// They are inline so that each unit can have them, which nvcc warns of.
#pragma nv_diagnostic push
#pragma nv_diag_suppress 2620
HDPP_HD inline void *operator new(decltype(sizeof 0) n) {
  void *block = __builtin_malloc(n ? n : 1);
  if (!block) HDPP_STOP("std::bad_alloc is thrown: the device's heap is full; raise it with `--device-heap`");
  return block;
}
HDPP_HD inline void *operator new[](decltype(sizeof 0) n) { return operator new(n); }
#pragma nv_diagnostic pop
