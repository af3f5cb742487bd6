// about: system and intrinsics headers, exception classes and non-inline host code stand in a region
// expect: same
#pragma clang force_cuda_host_device begin
#include <immintrin.h>

#include <fstream>
#include <iostream>
#include <map>
#include <stdexcept>
#include <thread>

struct ParseError : std::runtime_error {
  explicit ParseError(const std::string &what) : std::runtime_error("parse: " + what) {}
};
struct Quiet : std::exception {
  const char *what() const noexcept override { return "quiet"; }
};
float sum4(const float *values) {
  const __m128 all = _mm_loadu_ps(values);
  return _mm_cvtss_f32(_mm_add_ps(all, _mm_movehl_ps(all, all)));
}
void report(const std::map<int, std::string> &all) {
  for (const auto &entry : all) std::cout << entry.second << std::this_thread::get_id();
  if (all.empty()) throw ParseError("empty");
}
unsigned checked(unsigned x) {
  if (x == 0xffffffff) throw Quiet();
  return x + 1;
}
unsigned long long compute(unsigned seed) { return checked(seed & 255); }
#pragma clang force_cuda_host_device end
#include "probe.h"
