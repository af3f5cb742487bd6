struct Wrapper { Wrapper(int); };
void f(int, int);
void f(int, double);
void f(int, Wrapper);
void f(int, ...);
void caller(short n) { f(1, n); }  // explain
