// Where nvcc takes the data of a class to end.
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1427
namespace __hdpp { namespace overlap {

template <class T> struct Extended : T { char __hdpp_next; };
template <class T> struct End { static const unsigned long offset = __builtin_offsetof(Extended<T>, __hdpp_next); };

} }
#pragma nv_diagnostic pop
