template <class T> void f(T);
void f(int);
void caller() { f(1); }  // explain
