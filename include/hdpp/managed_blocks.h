// `device_blocks.h` under `--managed`, where every block knows its size.
namespace __hdpp { namespace blocks {

typedef decltype(sizeof 0) size;

HDPP_HD inline void *aligned_alloc(size alignment, size bytes) {
  if (alignment & (alignment - 1)) return HDPP_SET_ERRNO(22), nullptr;
  void *const block = ::__hdpp::sharing::__hdpp_aligned_malloc(bytes, alignment < 16 ? 16 : alignment);
  return block ? block : (HDPP_SET_ERRNO(12), nullptr);
}
HDPP_HD inline void free(void *block) { ::__hdpp::c::free(block); }
HDPP_HD inline size size_of(void *block) { return ::__hdpp::layout::whole_of(block) - 8; }

} }
