static const int primes[] = {2, 3, 5};
namespace inner {
  constexpr short squares[] = {0, 1, 4};
}
const int scalar = 7;
int look_up(int i) { return primes[i] + inner::squares[i] + scalar; }

__global__ void kernel(int *out) { *out = look_up(*out); }
