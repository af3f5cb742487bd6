// What the device's heap lacks of <stdlib.h>.
namespace __hdpp { namespace heap {

typedef decltype(sizeof 0) size;

HDPP_HD inline void *calloc(size count, size each) {
  void *block = each && count > ~size(0) / each ? nullptr : __builtin_malloc(count * each);
  return block ? __builtin_memset(block, 0, count * each) : nullptr;
}

} }
