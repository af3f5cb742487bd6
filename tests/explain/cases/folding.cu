namespace some_library::implementation_detail {
template <class... T> struct tuple_of_iterator_references {};
template <class T, class U = tuple_of_iterator_references<T, T *>> struct transform_output_iterator {};
template <class T> void copy(T, T);
template <class T> void copy(T *, T *);
template <class T> void copy(T);
void copy();
void copy(int, int);
void copy(long, long);
void copy(int, int, int);
}
using namespace some_library::implementation_detail;
void caller(transform_output_iterator<transform_output_iterator<int>> it) { copy(it, it); }
// run: explain FILE:13:77

void f(int);
template <int N> void repeat() { f(N); if constexpr (N > 0) repeat<N - 1>(); }
template void repeat<6>();
// run: explain FILE:17:34

void g(), g(int), g(int, int), g(char *), g(int, int, int), g(long *);
void all() { g(1); }  // explain --all
