// How many bytes nvcc takes from the end of a member with `[[no_unique_address]]`, and leaves to a base of the same class.
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1427
namespace __hdpp { namespace overlap {

template <class T> struct AfterBase : T { char __hdpp_next; };
template <class T> struct AfterMember { [[no_unique_address]] T member; char __hdpp_next; };

// `Most` is what the resolver has found, and stands for a class that cannot be a base.
template <class T, int Most, bool = __is_class(T) && !__is_empty(T), bool = __is_final(T)> struct Tail { enum { bytes = 0 }; };
template <class T, int Most> struct Tail<T, Most, true, true> { enum { bytes = Most }; };
template <class T, int Most> struct Tail<T, Most, true, false> {
  enum { bytes = __builtin_offsetof(AfterBase<T>, __hdpp_next) - __builtin_offsetof(AfterMember<T>, __hdpp_next) };
};

} }
#pragma nv_diagnostic pop
