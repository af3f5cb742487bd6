// about: Boost's flat_map, circular_buffer and CRC
// expect: same
// needs: libboost-dev
// hdpp: --infer
#include <boost/circular_buffer.hpp>
#include <boost/container/flat_map.hpp>
#include <boost/crc.hpp>

unsigned long long compute(unsigned seed) {
  boost::container::flat_map<unsigned, unsigned> counts;
  boost::circular_buffer<unsigned> recent(5);
  for (int i = 0; i < 20; i++) recent.push_back(++counts[(seed = seed * 1664525u + 1013904223u) >> 29]);
  boost::crc_basic<32> crc(0x04c11db7, 0xffffffff, 0xffffffff, false, false);
  for (unsigned value : recent) crc.process_bits(value, 8);
  return crc.get_interim_remainder() * 100ull + counts.begin()->second;
}

#include "probe.h"
