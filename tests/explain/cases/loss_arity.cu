void f(int);
void f(int, int);
void caller() { f(1); }  // explain
