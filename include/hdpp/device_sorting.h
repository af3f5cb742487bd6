// `qsort` and `bsearch`. The sort is stable, as glibc's is. It merges in place, with no recursion.
namespace __hdpp { namespace sorting {

typedef decltype(sizeof 0) size;
typedef int (*Comparison)(const void *, const void *);

HDPP_HD inline void *bsearch(const void *key, const void *first, size count, size each, Comparison compare) {
  for (size low = 0, high = count; low < high;) {
    const size middle = low + (high - low) / 2;
    const char *const element = static_cast<const char *>(first) + middle * each;
    const int order = compare(key, element);
    if (!order) return const_cast<char *>(element);
    if (order < 0) high = middle;
    else low = middle + 1;
  }
  return nullptr;
}

struct Array {
  char *first;
  size each;
  Comparison compare;

  HDPP_HD bool precedes(size one, size other) const { return compare(first + other * each, first + one * each) > 0; }
  HDPP_HD void reverse(size from, size to) const {
    for (; from + 1 < to; from++, to--)
      for (char *one = first + from * each, *other = first + (to - 1) * each, *end = one + each; one != end; one++, other++) {
        const char byte = *one;
        *one = *other, *other = byte;
      }
  }

  // Two sorted runs.
  struct Runs { size start, middle, end; };

  // Cuts both runs at the middle element of the longer, and swaps the inner parts. That leaves two smaller merges.
  HDPP_HD Runs split(Runs &runs) const {
    const bool cuts_first = runs.middle - runs.start >= runs.end - runs.middle;
    const size pivot = cuts_first ? (runs.start + runs.middle) / 2 : (runs.middle + runs.end) / 2;
    size low = cuts_first ? runs.middle : runs.start;
    for (size high = cuts_first ? runs.end : runs.middle; low < high;) {
      const size probe = (low + high) / 2;
      if (cuts_first ? precedes(probe, pivot) : !precedes(pivot, probe)) low = probe + 1;
      else high = probe;
    }
    const size left = cuts_first ? pivot : low, right = cuts_first ? low : pivot, joint = left + (right - runs.middle);
    reverse(left, runs.middle), reverse(runs.middle, right), reverse(left, right);
    const Runs lower = {runs.start, left, joint}, upper = {joint, right, runs.end};
    // The larger waits, so few ever do.
    const bool is_lower_smaller = joint - runs.start < runs.end - joint;
    runs = is_lower_smaller ? lower : upper;
    return is_lower_smaller ? upper : lower;
  }

  HDPP_HD void merge(Runs runs) const {
    Runs waiting[40];
    for (int count = 0;;) {
      const bool is_merged = runs.start == runs.middle || runs.middle == runs.end || !precedes(runs.middle, runs.middle - 1);
      if (!is_merged) waiting[count++] = split(runs);
      else if (count) runs = waiting[--count];
      else return;
    }
  }
};

HDPP_HD __attribute__((noinline)) inline void qsort(void *first, size count, size each, Comparison compare) {
  const Array array = {static_cast<char *>(first), each, compare};
  for (size run = 1; run < count; run *= 2)
    for (size start = 0; start + run < count; start += 2 * run) array.merge({start, start + run, count - start < 2 * run ? count : start + 2 * run});
}

} }
