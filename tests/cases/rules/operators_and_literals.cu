// about: literal operators and `!` are resolved by target as any call is
// expect: diagnostics
__host__ char operator""_each(unsigned long long);
__device__ int operator""_each(unsigned long long);
int operator""_host(unsigned long long);
struct Flag {};
__device__ bool operator!(Flag);

__device__ void device(Flag flag) {
  static_assert(sizeof(1_each) == sizeof(int));
  1_host;  // error
  !flag;
}
void host(Flag flag) {
  static_assert(sizeof(1_each) == 1);
  !flag;  // error
}
