// about: the standard exception classes can be made, copied and asked for their message
// expect: runs
// hdpp: --infer
#include <cxxabi.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "program.h"
struct Own : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};
unsigned long long told(unsigned long long hash, const std::exception &error) { return mixed_text(hash, error.what()); }
unsigned long long compute(int seed) {
  const std::vector<std::string> texts = {"first", std::string(20 + seed, 'x')};
  std::runtime_error first(texts[1]), second("second");
  second = first;
  const std::runtime_error third = second;
  return told(told(told(told(0, third), Own(texts[0])), std::overflow_error("over")), std::exception());
}
int main() { SAME_ON_BOTH_SIDES(4, compute); }
