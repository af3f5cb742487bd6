// Ordinary C++: nothing here knows about CUDA.
#pragma once
#include <ostream>

class RunningMean {
public:
  void add(double value) { mean_ += (value - mean_) / ++count_; }
  double mean() const { return mean_; }
  void print(std::ostream &out) const { out << mean_ << " over " << count_ << " values\n"; }

private:
  double mean_ = 0;
  int count_ = 0;
};

template <class Iterator> double mean_of(Iterator first, Iterator last) {
  RunningMean running;
  for (; first != last; ++first) running.add(*first);
  return running.mean();
}
