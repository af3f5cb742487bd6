void f(int, long);
void f(long, int);
void gone(char) = delete;
void gone(int);
static_assert(sizeof(int) == 4);
static_assert(sizeof(int) == 3);  // fires
void caller() {
  f(1, 1L);
  f(1, 1);  // fires
  gone(1);
  gone('c');  // fires
}
