template <class T> void f(T);
template <class T> void f(T *);
void caller(int *p) { f(p); }  // explain
