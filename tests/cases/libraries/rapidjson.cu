// about: RapidJSON's reader parses numbers and strings in place
// expect: same
// needs: rapidjson-dev
// hdpp: --infer
#include <rapidjson/reader.h>

struct Hasher : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Hasher> {
  bool Default() { return h = h * 31 + 1, true; }
  bool Uint(unsigned x) { return h = h * 31 + x, true; }
  bool Double(double x) { return h = h * 31 + (long long)(x * 8), true; }
  bool String(const char *text, rapidjson::SizeType size, bool) { return h = h * 31 + size + text[0], true; }
  unsigned long long h = 0;
};
// The default allocator needs realloc, which the device lacks.
struct Allocator {
  static const bool kNeedFree = false;
  void *Malloc(size_t) { return nullptr; }
  void *Realloc(void *, size_t, size_t) { return nullptr; }
  static void Free(void *) {}
};

unsigned long long compute(unsigned seed) {
  char text[] = R"({"id": 1000, "tags": ["a\n", "b"], "ratio": 2.5e1, "on": true})";
  text[8] += seed % 10;
  rapidjson::InsituStringStream stream(text);
  Hasher hasher;
  rapidjson::GenericReader<rapidjson::UTF8<>, rapidjson::UTF8<>, Allocator>().Parse<rapidjson::kParseInsituFlag>(stream, hasher);
  return hasher.h;
}

#include "probe.h"
