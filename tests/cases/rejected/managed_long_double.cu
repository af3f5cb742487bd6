// about: the host's `long double` has another format than the device's, wherever it is stored
// expect: rejected
// hdpp: --managed
// says: "long double"
#include <vector>
int main() {
  std::vector<long double> all(4);
#pragma hdpp kernel for
  for (int i = 0; i < 4; i++)
    all[i] = i;  // error
}
