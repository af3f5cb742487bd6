// about: protozero writes a message into a std::string and reads it back
// expect: same
// needs: libprotozero-dev
// hdpp: --infer
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

unsigned long long compute(unsigned seed) {
  std::string bytes;
  protozero::pbf_writer writer(bytes);
  writer.add_uint64(1, seed * 977ull);
  writer.add_sint32(2, -int(seed % 1000));
  writer.add_string(3, "kernel");
  unsigned long long h = bytes.size();
  for (protozero::pbf_reader reader(bytes); reader.next();)
    h = h * 31 + (reader.tag() == 1 ? reader.get_uint64() : reader.tag() == 2 ? reader.get_sint32() : reader.get_view().size());
  return h;
}

#include "probe.h"
