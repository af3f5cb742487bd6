// The C library's functions that need a block's size or alignment.
namespace __hdpp { namespace reallocation {

typedef decltype(sizeof 0) size;

using ::__hdpp::blocks::aligned_alloc;
using ::__hdpp::blocks::free;

HDPP_HD inline void *memalign(size alignment, size bytes) { return blocks::aligned_alloc(alignment, bytes); }
HDPP_HD inline void *malloc(size bytes) { return blocks::aligned_alloc(16, bytes); }
HDPP_HD inline int posix_memalign(void **result, size alignment, size bytes) {
  if (alignment < sizeof(void *) || alignment & (alignment - 1)) return 22;
  void *const block = blocks::aligned_alloc(alignment, bytes);
  return block ? (*result = block, 0) : 12;
}

HDPP_HD inline void *realloc(void *block, size bytes) {
  if (!block) return reallocation::malloc(bytes);
  const size old = blocks::size_of(block);
  void *const moved = bytes ? reallocation::malloc(bytes) : nullptr;
  if (moved) __builtin_memcpy(moved, block, bytes < old ? bytes : old);
  if (moved || !bytes) blocks::free(block);
  return moved;
}

} }
