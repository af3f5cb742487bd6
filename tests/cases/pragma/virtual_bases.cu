// about: virtual bases, covariant results, a templated interface and a virtual destructor through delete
// expect: same
#pragma clang force_cuda_host_device begin
struct Root { unsigned *log; virtual ~Root() { *log += 1; } virtual Root *self() { return this; } virtual unsigned operator()(unsigned) const = 0; };
struct Left : virtual Root { Left *self() override { return this; } };
struct Right : virtual Root { unsigned operator()(unsigned x) const override { return x + 5; } ~Right() override; };
inline Right::~Right() { *log += 10; }
struct Both final : Left, Right {};
template <class T> struct Source { virtual T next() = 0; };
template <class Base> struct Counting : Base { unsigned at = 0; unsigned next() { return ++at; } };
inline unsigned long long compute(unsigned seed) {
  unsigned log = 0;
  Root *root = new Both;
  root->log = &log;
  const unsigned value = (*root->self())(seed);
  delete root;
  Counting<Source<unsigned>> counting;
  Source<unsigned> &source = counting;
  source.next();
  return value + log * 100ull + source.next();
}
#pragma clang force_cuda_host_device end
#include "probe.h"
