// The recorder of `hdpp validate`: a word for each traced function, which is set once that has run.
// It is prepared as device.h is, and HDPP_TRACED is the number of functions.
extern "C" { __attribute__((device)) unsigned __hdpp_trace[HDPP_TRACED]; }

namespace __hdpp {
HDPP_HD inline int record(unsigned function) { return __hdpp_trace[function] = 1; }
HDPP_HD constexpr int trace(unsigned function) { return __builtin_is_constant_evaluated() ? 0 : record(function); }
}
