// about: the toolkit's standard library: atomics, barriers, views and vocabulary types
// expect: builds
// flags: -std=c++20
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/std/array>
#include <cuda/std/bit>
#include <cuda/std/chrono>
#include <cuda/std/complex>
#include <cuda/std/expected>
#include <cuda/std/functional>
#include <cuda/std/mdspan>
#include <cuda/std/numeric>
#include <cuda/std/optional>
#include <cuda/std/span>
#include <cuda/std/tuple>
#include <cuda/std/variant>
namespace cs = cuda::std;
__global__ void kernel(float *data, int *counter, cuda::barrier<cuda::thread_scope_block> *gate, int n) {
  cuda::atomic_ref<int, cuda::thread_scope_device> count(*counter);
  int ticket = count.fetch_add(1, cs::memory_order_relaxed), seen = 0;
  count.compare_exchange_strong(seen, ticket);
  init(gate, blockDim.x);
  gate->arrive_and_wait();
  cs::array<float, 4> four{1, 2, 3, data[0]};
  cs::span<float> view(four);
  cs::mdspan<float, cs::dextents<int, 2>> grid(data, n, 4);
  cs::complex<float> z = cs::exp(cs::complex<float>(view.back(), grid(1, 2))) / cs::complex<float>(2, 1);
  auto [a, b, c] = cs::tuple_cat(cs::make_tuple(z.real(), 2), cs::make_tuple(z.imag()));
  cs::optional<float> maybe = n > 2 ? cs::optional<float>(a) : cs::nullopt;
  cs::variant<int, float> either = b;
  if (n > 3) either = c;
  cs::expected<int, float> result = n > 4 ? cs::expected<int, float>(n) : cs::unexpected(1.f);
  data[1] = cs::visit([](auto x) { return float(x); }, either) + maybe.value_or(0) + result.value_or(1);
  data[2] = cs::accumulate(view.begin(), view.end(), 0.f, cs::plus<>()) + cs::popcount(unsigned(n)) + cs::gcd(n, 12);
  data[3] = cs::chrono::duration_cast<cs::chrono::milliseconds>(cs::chrono::seconds(n)).count();
}
