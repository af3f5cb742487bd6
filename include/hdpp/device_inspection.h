// The device's virtual tables have no type information, so each class that is concerned gains `__hdpp_visit`, which
// shows a search all its subobjects.
namespace __hdpp { namespace inspection {

using ::__hdpp::search::Information;
using ::__hdpp::search::Search;

template <class T> HDPP_HD const Information *information() {
  static char name[] = "*";
  static const Information own = {nullptr, name};
  return &own;
}

template <class T> HDPP_HD void meet(Search &search, const T *object) { search.meet(information<T>(), object); }

template <class T> HDPP_HD auto base(Search &search, const T *object, bool is_public, int) -> decltype(object->T::__hdpp_visit(search), 0) {
  const Search::Way outer = search.way;
  search.enter(outer, is_public);
  object->T::__hdpp_visit(search);
  return search.way = outer, 0;
}
// Another instantiation of the derived class has bases that are concerned.
HDPP_HD inline int base(Search &, const void *, bool, long) { return 0; }

template <class T> HDPP_HD auto search(const T *object, const Information *target, int) -> decltype(object->__hdpp_visit(*(Search *)0), Search(0, 0, 0)) {
  Search search(information<T>(), target, object);
  object->__hdpp_visit(search);
  return search;
}
// Only the host runs this instantiation of the caller.
template <class T> HDPP_HD Search search(const T *, const Information *, long) { HDPP_STOP("the device has no type information for this class"); }

} }
