// about: mapbox::variant with a recursive wrapper
// expect: same
// needs: libmapbox-variant-dev
// hdpp: --infer
#include <mapbox/variant.hpp>

struct Sum;
using Term = mapbox::util::variant<unsigned, mapbox::util::recursive_wrapper<Sum>>;
struct Sum { Term left, right; };

unsigned long long value(const Term &term) {
  return term.match([](unsigned x) -> unsigned long long { return x; }, [](const Sum &sum) { return 3 * value(sum.left) + value(sum.right); });
}
unsigned long long compute(unsigned seed) { return value(Sum{Sum{seed, 2u}, seed % 9}); }

#include "probe.h"
