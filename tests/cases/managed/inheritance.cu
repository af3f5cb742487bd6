// about: virtual calls, casts and destructors work on the other side's objects, with several and virtual bases
// expect: runs
// hdpp: --managed
#include <cstring>
#include <memory>
#include <string>
#include <typeinfo>
#include <vector>

#include "program.h"
int living;
struct Counted {
  Counted() { __atomic_fetch_add(&living, 1, 0); }
  virtual ~Counted() { __atomic_fetch_sub(&living, 1, 0); }
  virtual int rank() const { return 1; }
  long mark = 5;
};
struct Named {
  virtual ~Named() = default;
  virtual std::string name(int times) const = 0;
  virtual Named *self() { return this; }
};
struct Pair { double first; int second; };
struct Weighed {
  virtual Pair weight(Pair scale, float more) const = 0;
  int grams = 40;
};
struct Left : virtual Counted { int rank() const override { return left; } int left = 2; };
struct Right : virtual Counted, Weighed {
  Pair weight(Pair scale, float more) const override { return {scale.first * grams + more, scale.second + int(mark)}; }
};
struct Both final : Left, Right, Named {
  std::vector<int> digits{1, 2, 3};
  int rank() const override { return left + digits[2]; }
  std::string name(int times) const override { return std::string(times, 'b'); }
  Both *self() override { return this; }
};
namespace {
template <int N> struct Plain : Weighed, Named {
  std::string name(int times) const override { return std::to_string(N * times); }
  Pair weight(Pair scale, float) const override { return {scale.first, N}; }
};
}

unsigned long long describe(Named &named) {
  unsigned long long hash = mixed_text(mixed_text(1, named.name(20).c_str()), typeid(named).name());
  hash = mixed(mixed(hash, named.self() == &named), typeid(named) == typeid(Both));
  if (auto *counted = dynamic_cast<Counted *>(&named)) hash = mixed(hash, counted->rank() + counted->mark);
  const Pair weight = dynamic_cast<Weighed &>(named).weight({1.5, 3}, 0.5f);
  hash = mixed(mixed(hash, weight.first * 2), weight.second);
  return mixed(mixed(hash, !dynamic_cast<Plain<7> *>(&named)), (char *)&named - (char *)dynamic_cast<void *>(&named));
}

std::unique_ptr<Named> make(int i) {
  if (i % 3 == 0) return std::make_unique<Both>();
  return i % 3 == 1 ? std::unique_ptr<Named>(new Plain<7>) : std::unique_ptr<Named>(new Plain<9>);
}

struct OfHostAlone : Weighed, Named {
  std::string name(int) const override { return "host"; }
  Pair weight(Pair, float more) const override { return {more, grams}; }
};

int main() {
  std::vector<std::unique_ptr<Named>> all(64);
  std::vector<unsigned long long> expected(64), found(64);
  for (int i = 0; i < 64; i++) all[i] = i % 5 ? make(i) : std::make_unique<OfHostAlone>(), expected[i] = describe(*all[i]);
#pragma hdpp kernel for
  for (int i = 0; i < 64; i++) found[i] = describe(*all[i]), all[i] = make(i + 1);
  CHECK(found == expected && living == 21);
  for (int i = 0; i < 64; i++) CHECK(describe(*all[i]) == describe(*make(i + 1)));
  all.clear();
  CHECK(living == 0);
}
