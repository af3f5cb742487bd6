// about: Kainjow Mustache fills a template: std::unordered_map and std::function
// expect: runs
// hdpp: --infer --on-throw=trap
// needs: libkainjow-mustache-dev
#include <kainjow/mustache.hpp>

#include "program.h"
unsigned long long compute(int seed) {
  kainjow::mustache::mustache page("Thread {{number}} says <{{word}}>");
  kainjow::mustache::data values;
  values.set("number", std::to_string(seed));
  values.set("word", "a & b");
  std::string text;
  page.render(values, [&](const std::string &part) { text += part; });
  return mixed_text(0, text.c_str());
}
int main() { SAME_ON_BOTH_SIDES(16, compute); }
