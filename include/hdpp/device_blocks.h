// Blocks that know their size and may be aligned, which the device's heap does not offer. A unit that needs either gets
// this `malloc` and `free` throughout. Those take another unit's plain blocks too.
namespace __hdpp { namespace blocks {

typedef decltype(sizeof 0) size;

// It stands before the block. `check` tells it from the heap's own records.
struct Header {
  size bytes, check;
  void *start;
  size unused;
  HDPP_HD size expected() const { return size(this) * 0x9e3779b97f4a7c15ul ^ bytes; }
};

HDPP_HD inline void *aligned_alloc(size alignment, size bytes) {
  if (alignment & (alignment - 1)) return HDPP_SET_ERRNO(22), nullptr;
  if (alignment < 16) alignment = 16;
  const size whole = bytes + sizeof(Header) + alignment - 16;
  void *const start = whole > bytes ? __builtin_malloc(whole) : nullptr;
  if (!start) return HDPP_SET_ERRNO(12), nullptr;
  char *const first = static_cast<char *>(start) + sizeof(Header);
  Header *const header = reinterpret_cast<Header *>(first + (0 - size(first)) % alignment) - 1;
  header->bytes = bytes, header->start = start, header->check = header->expected();
  return header + 1;
}

HDPP_HD inline Header *header_of(void *block) {
  Header *const header = static_cast<Header *>(block) - 1;
  return header->check == header->expected() ? header : nullptr;
}

HDPP_HD inline void free(void *block) {
  Header *const header = block ? header_of(block) : nullptr;
  if (header) header->check = 0;
  ::__hdpp::c::free(header ? header->start : block);
}

HDPP_HD inline size size_of(void *block) {
  const Header *const header = header_of(block);
  if (!header) HDPP_STOP("`realloc` is given a block from a file that does not use `realloc`");
  return header->bytes;
}

} }
