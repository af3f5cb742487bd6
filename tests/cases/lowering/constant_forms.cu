// about: variable templates, tables of pointers to tables, computed tables and constants bound to references
// expect: same
#include <algorithm>
#include <array>

#pragma clang force_cuda_host_device begin
template <class T> constexpr T primes[] = {2, 3, 5, 7};
template <int N> constexpr unsigned limit = N * 11;
template <class T> inline const T weights[3] = {T(1), T(10), T(100)};

const unsigned char low[] = {1, 2, 3}, high[] = {7, 8, 9};
const unsigned char *const rows[] = {low, high};
static const char *const names[] = {"zero", "one", "two"};
struct Node { unsigned value; const Node *next; };
constexpr Node last{5, nullptr}, first{4, &last};

constexpr std::array<unsigned, 8> squares() {
  std::array<unsigned, 8> all{};
  for (unsigned i = 0; i < 8; i++) all[i] = i * i;
  return all;
}
inline constexpr auto computed = squares();

struct Tables {
  static constexpr unsigned char even[] = {0, 2, 4}, odd[] = {1, 3, 5};
  static constexpr const unsigned char *both[] = {even, odd};
  static constexpr auto member = squares();
  static const unsigned later[3];
  static constexpr unsigned cap = 6;
};
const unsigned Tables::later[3] = {Tables::cap, 2 * Tables::cap, sizeof(int)};

template <class T> struct Sized { static const unsigned sizes[2]; };
template <class T> const unsigned Sized<T>::sizes[2] = {sizeof(T), 2 * sizeof(T)};

inline unsigned long long compute(unsigned seed) {
  const unsigned two = seed % 2, three = seed % 3;
  const unsigned values[] = {primes<unsigned>[seed % 4], unsigned(primes<long>[three]), std::min(seed, limit<3>),
                             unsigned(weights<short>[three]), rows[two][three], unsigned(names[three][two]),
                             (two ? first : last).value + first.next->value, computed[seed % 8], Tables::both[two][three],
                             Tables::member[seed % 8], Tables::later[three], std::max(seed % 9, Tables::cap),
                             Sized<short>::sizes[two], Sized<double>::sizes[two], Tables().odd[three]};
  unsigned long long h = 0;
  for (unsigned value : values) h = h * 131 + value;
  return h;
}
#pragma clang force_cuda_host_device end
#include "probe.h"
