// about: picojson parses and prints a document: std::map, strtod, snprintf and localeconv
// expect: runs
// hdpp: --infer --on-throw=trap
// needs: picojson-dev
#include <picojson.h>

#include "program.h"
unsigned long long compute(int seed) {
  picojson::value document;
  const std::string error = picojson::parse(document, std::string(R"({"sizes": [1, 2.5, -30], "name": "x"})"));
  document.get<picojson::object>()["third"] = picojson::value(seed / 3.0);
  return mixed_text(error.size(), document.serialize().c_str());
}
int main() { SAME_ON_BOTH_SIDES(16, compute); }
