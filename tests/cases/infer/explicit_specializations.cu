// about: a template may have only explicit specializations, and those that no kernel calls may need the host
// expect: same
// hdpp: --infer
struct Value {
  unsigned number;
  template <class T> T get() const;
};
template <> inline unsigned Value::get<unsigned>() const { return number * 3; }
template <> inline char Value::get<char>() const { throw number; }

template <class T> struct Table {
  unsigned find(unsigned key) { return key + sizeof(T); }
};
template <> unsigned Table<char>::find(unsigned key) { throw key; }

unsigned long long compute(unsigned seed) { return Table<long>().find(Value{seed}.get<unsigned>()); }

#include "probe.h"
