// The host's memory that is registered with CUDA: the plain area of the heap, the variables and constants of the program
// and its libraries, and the threads' stacks. No range ends within an object, since a copy from one would then fail.
#pragma once
#include <sys/auxv.h>

#include <vector>

#include "host_platform.h"

namespace __hdpp::ranges {

using namespace platform;

// Larger segments of a library are its tables and its own kernels.
constexpr size LargestOfLibrary = 16 << 20, LeastOfStack = 8 << 20;

struct Range {
  size start, end;
  bool is_read_only = false;
  // The launch goes on if CUDA refuses it.
  bool is_optional = false;

  bool holds(const void *address) const { return size(address) - start < end - start; }

  void add(int device) const {
    unsigned flags = cudaHostRegisterPortable | cudaHostRegisterMapped;
    if (is_read_only && attribute(cudaDevAttrHostRegisterReadOnlySupported, device)) flags |= cudaHostRegisterReadOnly;
    else if (is_read_only && !is_optional) mprotect((void *)start, end - start, PROT_READ | PROT_WRITE);
    const cudaError_t error = start < end ? cudaHostRegister((void *)start, end - start, flags) : cudaSuccess;
    if (error != cudaSuccess && error != cudaErrorHostMemoryAlreadyRegistered && !is_optional)
      stop("the host's memory cannot be mapped for the device: %s", cudaGetErrorString(error));
  }
  // One that CUDA has refused needs nothing.
  void remove() const { cudaHostUnregister((void *)start); }
};
using Ranges = std::vector<Range>;

// Code is left out if the constants are apart from it.
inline int add_segments(dl_phdr_info *object, size_t, void *all) {
  const auto *const first = object->dlpi_phdr, *const last = first + object->dlpi_phnum;
  const size page = page_size();
  const bool is_library = *object->dlpi_name;
  size constants_end = 0, read_only = 0;
  for (const auto *own = first; own != last; own++) {
    if (own->p_type == PT_GNU_RELRO) constants_end = (object->dlpi_addr + own->p_vaddr + own->p_memsz) / page * page;
    read_only += own->p_type == PT_LOAD && !(own->p_flags & PF_W);
  }
  for (const auto *own = first; own != last && !strstr(object->dlpi_name, "/libcuda.so"); own++) {
    if (own->p_type != PT_LOAD || (own->p_flags & PF_X && read_only > 1) || (is_library && own->p_memsz > LargestOfLibrary)) continue;
    const size address = object->dlpi_addr + own->p_vaddr, start = address / page * page, end = round_up(address + own->p_memsz, page);
    const size middle = own->p_flags & PF_W ? std::clamp(constants_end, start, end) : end;
    for (const Range range : {Range{start, middle, true, is_library || own->p_flags & PF_X}, Range{middle, end, false, is_library}})
      if (range.start < range.end) static_cast<Ranges *>(all)->push_back(range);
  }
  return 0;
}

inline Ranges segments() {
  Ranges all;
  return dl_iterate_phdr(add_segments, &all), all;
}

// It changes when a library comes or goes.
inline size loads() {
  size count = 0;
  dl_iterate_phdr([](dl_phdr_info *object, size_t, void *to) { return *static_cast<size *>(to) = object->dlpi_adds + object->dlpi_subs, 1; }, &count);
  return count;
}

inline Range whole_stack(pthread_t thread) {
  pthread_attr_t attributes;
  void *start = nullptr;
  size_t bytes = 0;
  if (!pthread_getattr_np(thread, &attributes)) pthread_attr_getstack(&attributes, &start, &bytes), pthread_attr_destroy(&attributes);
  return {size(start), size(start) + bytes, false, true};
}

// All that its thread has touched so far.
inline Range used_stack(pthread_t thread) {
  Range stack = whole_stack(thread);
  std::vector<unsigned char> pages((stack.end - stack.start) / page_size() + 1);
  if (!mincore((void *)stack.start, stack.end - stack.start, pages.data()))
    stack.start += page_size() * size(std::find_if(pages.begin(), pages.end() - 1, [](unsigned char page) { return page & 1; }) - pages.begin());
  return stack;
}

class Registry {
  Ranges of_heap, of_objects, of_threads;
  size known_loads = 0;
  pthread_t main_thread = 0;
  // As far as it may grow, with the program's arguments; and what is registered of that.
  Range main_limits{}, main_stack{};

  void add_main_stack(int device, bool is_new) {
    const char *const frame = static_cast<const char *>(__builtin_frame_address(0));
    const size depth = main_limits.holds(frame) ? main_limits.end - size(frame) : 0;
    if (!is_new && depth <= main_stack.end - main_stack.start) return;
    if (main_stack.start) main_stack.remove();
    const size bytes = std::min(round_up(std::max(2 * depth, LeastOfStack), Granule), main_limits.end - main_limits.start - page_size());
    main_stack = {main_limits.end - bytes, main_limits.end};
    (void)*(volatile char *)main_stack.start;
    main_stack.add(device);
  }

  // The stacks of the other threads. Each of those waits at its end until it is given back.
  Ranges borrow_stacks() {
    Thread *first;
    {
      const Held held(threads_lock);
      for (Thread *thread = first = threads; thread; thread = thread->next) thread->is_lent = true;
    }
    Ranges all;
    for (Thread *thread = first; thread; thread = thread->next)
      if (!pthread_equal(thread->handle, main_thread)) all.push_back(used_stack(thread->handle));
    return all;
  }

  static void give_back_stacks() {
    const Held held(threads_lock);
    for (Thread *thread = threads; thread; thread = thread->next) thread->is_lent = false;
  }

public:
  void note_main_thread() {
    main_limits = whole_stack(main_thread = pthread_self());
    const char *const last = reinterpret_cast<const char *>(getauxval(AT_EXECFN));
    if (last && size(last) - main_limits.end < LeastOfStack) main_limits.end = round_up(size(last) + strlen(last) + 1, page_size());
  }

  // `is_new` says that a reset may have ended all registrations. The heap comes last, since the rest allocates.
  void before_launch(int device, bool is_new) {
    if (is_new && !(attribute(cudaDevAttrHostRegisterSupported, device) && attribute(cudaDevAttrCanUseHostPointerForRegisteredMem, device)))
      stop("this device cannot use the host's addresses, which `%s` needs", "--managed");
    if (is_new || known_loads != loads()) {
      for (const Range &range : of_objects) range.remove();
      find_driver(), known_loads = loads(), of_objects = segments();
      for (const Range &range : of_objects) range.add(device);
    }
    add_main_stack(device, is_new);
    of_threads = borrow_stacks();
    for (const Range &range : of_threads) range.add(device);
    for (size at = 0; is_new && at < of_heap.size(); at++) of_heap[at].add(device);
    Area &area = areas[Plain];
    area.lock.lock();
    const Range grown{size(area.base + area.sealed), size(area.base + area.top)};
    area.sealed = area.top;
    area.lock.unlock();
    if (grown.start < grown.end) grown.add(device), of_heap.push_back(grown);
  }

  void after_launch() {
    for (const Range &range : of_threads) range.remove();
    of_threads.clear(), give_back_stacks();
  }

  // Whether a launch would register it.
  bool covers(const void *address) {
    if (owns(address) || main_limits.holds(address)) return true;
    const auto is_in = [=](const Ranges &all) { return std::any_of(all.begin(), all.end(), [=](Range own) { return own.holds(address); }); };
    const bool is_on_stack = is_in(borrow_stacks());
    return give_back_stacks(), is_on_stack || is_in(segments());
  }
};

} // namespace __hdpp::ranges
