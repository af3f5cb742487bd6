// about: a write to a copy is refused however it comes about
// expect: rejected
#include <string.h>

#include <map>
#include <string>
#include <utility>
#include <vector>
struct Counter {
  int count;
  mutable int reads;
  void bump() { count++; }
  int get() const { return reads++, count; }
  int peek() { return count; }
  int &slot() { return count; }
};
void set(int &target) { target = 1; }
int first(const std::vector<int> &all) { return all[0]; }
struct Owner {
  int total, bins[4];
  void run(int *out) {
#pragma hdpp kernel for
    for (int i = 0; i < 4; i++) {
      out[i] = total + bins[i];
      total = i;  // error
      bins[i]++;  // error
    }
  }
};
void loops(int *out, int scalar, int &referred, Counter counter, const Counter &fixed, std::vector<int> &all, std::string text) {
  auto generator = [state = 0]() mutable { return state++; };
  auto [left, right] = std::pair<int, int>(1, 2);
  int sum = 0;
#pragma hdpp kernel for reduction(+: sum)
  for (int i = 0; i < 4; i++) {
    out[i] = counter.peek() + counter.slot() + int(all.size()) + left;
    Counter own = counter;
    own.bump();
    referred = 1;  // error
    counter.bump();  // error
    counter.slot() = 2;  // error
    counter = own;  // error
    out[i] = fixed.get();  // error
    set(scalar);  // error
    set(i);  // error
    int *pointer = i ? &scalar : out;
    *pointer = 3;  // error
    memset(&scalar, 0, 4);  // error
    std::swap(out[0], scalar);  // error
    [&] { scalar--; }();  // error
    [=]() mutable { scalar--; }();
    out[i] = generator();  // error
    right = 4;  // error
    out++;  // error
    sum *= 2;  // error
    out[i] = first(all);  // error
    out[i] = text[0];  // error
  }
#pragma hdpp kernel for
  for (int value : all) out[0] = value;  // error
}
