template <class T> void f(T *);
template <class T> typename T::type f(T);
void f(...);
void caller() { f(1); }  // explain
