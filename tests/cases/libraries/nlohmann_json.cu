// about: nlohmann::json keeps objects in a std::map, whose tree code is in the host's library
// expect: rejected
// needs: nlohmann-json3-dev
// hdpp: --infer
#include <nlohmann/json.hpp>

unsigned long long compute(unsigned seed) {
  nlohmann::json object;
  object["seed"] = seed;  // error
  return object.size();
}

#include "probe.h"
