// about: a member table that code fills is never copied as zeros
// expect: rejected
// hdpp: --infer
unsigned start(unsigned);
template <class T> struct Table { static const T values[2]; };
template <class T> const T Table<T>::values[2] = {start(1), start(2)};  // error

unsigned long long compute(unsigned seed) { return Table<unsigned>::values[seed & 1]; }

#include "probe.h"
