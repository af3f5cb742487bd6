// What each unit has on the device under `--managed`. hdpp edits the PTX to use the names that start with `__hdpp_`.
namespace __hdpp { namespace sharing {

using ::__hdpp::layout::size;
using namespace layout;

// The host fills the one, and finds the unit's symbols through the other.
static HDPP_DEVICE __attribute__((used)) Context __hdpp_context;
static HDPP_DEVICE __attribute__((used)) void *__hdpp_root;

static HDPP_DEVICE inline size *stack_of(size number) {
  unsigned block;
  asm("mov.u32 %0, %%ctaid.x;" : "=r"(block));
  return &__hdpp_context.loan->freed[(block + ::__hdpp::thread_in_block()) % Shards][number];
}

static HDPP_DEVICE inline bool replace_top(size *stack, size top, size block) {
  return ::__hdpp::atomics::bool_compare_and_swap(stack, top, ((top | TopMask) + 1) | block / 16);
}

static HDPP_DEVICE inline void push(void *block) {
  size *const stack = stack_of(class_below(whole_of(block)));
  __hdpp_context.loan->has_freed = 1;
  for (;;) {
    const size top = ::__hdpp::atomics::load_n(stack, 0);
    ::__hdpp::atomics::store_n(static_cast<size *>(block), (top & TopMask) * 16, 0);
    if (replace_top(stack, top, size(block))) return;
  }
}

static HDPP_DEVICE inline void *pop(size number) {
  for (size *const stack = stack_of(number);;) {
    const size top = ::__hdpp::atomics::load_n(stack, 0);
    size *const block = reinterpret_cast<size *>((top & TopMask) * 16);
    if (!block || replace_top(stack, top, ::__hdpp::atomics::load_n(block, 2) & TopMask * 16)) return block;
  }
}

// Zero if the loan has no such room.
static HDPP_DEVICE inline size carve(size whole) {
  Loan &loan = *__hdpp_context.loan;
  if (::__hdpp::atomics::load_n(&loan.cursor, 0) + whole > loan.limit) return 0;
  const size block = ::__hdpp::atomics::fetch_add(&loan.cursor, whole, 0);
  if (block + whole <= loan.limit) return block;
  if (block <= loan.limit) loan.used = block;
  return 0;
}

// What an aligned block leaves before itself is a block too.
static HDPP_DEVICE __attribute__((used, noinline)) void *__hdpp_aligned_malloc(size bytes, size alignment) {
  if (bytes >= Largest || alignment >= Largest) return nullptr;
  const size number = class_above(whole_for(bytes)), arena = __hdpp_context.loan->arena;
  if (void *const block = pop(number)) {
    if (!(size(block) & (alignment - 1))) return block;
    push(block);
  }
  const size whole = size_of_class(number) + (alignment > 16 ? alignment + Smallest : 0), start = carve(whole);
  if (!start) return nullptr;
  const size gap = start & (alignment - 1) ? Smallest + ((0 - start - Smallest) & (alignment - 1)) : 0;
  if (gap) header((void *)start) = gap | arena, push((void *)start);
  header((void *)(start + gap)) = (whole - gap) | arena;
  return (void *)(start + gap);
}
static HDPP_DEVICE __attribute__((used, noinline)) void *__hdpp_malloc(size bytes) { return __hdpp_aligned_malloc(bytes, 16); }
static HDPP_DEVICE __attribute__((used, noinline)) void __hdpp_free(void *block) { if (block) push(block); }

// These keep code that only the host's objects lead to: a lambda's conversion, and a virtual destructor's two forms.
template <class T> HDPP_HD auto keep_conversion(T lambda, int) -> decltype(void(+lambda)) { asm volatile("" ::"l"(+lambda)); }
template <class T> HDPP_HD void keep_conversion(T, long) {}
template <class T> HDPP_HD void keep_destructor(void *object) { static_cast<T *>(object)->__hdpp_D0(); }

template <class T> HDPP_HD auto deallocate(T *object, int, int) -> decltype(T::operator delete(object)) { T::operator delete(object); }
template <class T> HDPP_HD auto deallocate(T *object, int, long) -> decltype(T::operator delete(object, sizeof(T))) {
  T::operator delete(object, sizeof(T));
}
template <class T> HDPP_HD void deallocate(T *object, long, long) { ::operator delete(object); }

} }
