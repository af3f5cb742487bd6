// about: constructs for which the compilers use declarations that the source does not name
// flags: -std=c++20 --extended-lambda
#include <cassert>
#include <compare>
#include <coroutine>
#include <cstdio>
#include <cstring>
#include <new>
#include <tuple>
#include <typeinfo>
#include <vector>

struct Pair { int a, b; auto operator<=>(const Pair &) const = default; };
struct alignas(128) Wide { virtual ~Wide() = default; };
__managed__ int hits;
__constant__ float weights[4];

__global__ void __cluster_dims__(2, 1, 1) sample(const __grid_constant__ Pair pair, cudaTextureObject_t texture, cudaSurfaceObject_t surface) {
  float4 texel = tex2D<float4>(texture, 0.5f, 1.5f);
  surf2Dwrite(texel.x * weights[pair.a], surface, 0, 4);
  int *cell = new int(pair.b);
  assert(cell);
  printf("%f\n", __builtin_sqrt(*cell) + pow(texel.y, 3) + __shfl_xor_sync(~0u, texel.z, 1));
  delete cell;
  atomicAdd(&hits, __popc(pair.a));
}

template <class F> __global__ void each(F work) { work(threadIdx.x); }

struct Task {
  struct promise_type : std::suspend_never {
    Task get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};
Task wait() { co_await std::suspend_always(); }

int host(std::vector<std::tuple<int, long>> &all, Wide *wide, int *out, char *text) {
  int sum = (Pair{1, 2} < Pair{1, *out}) + std::strlen(std::strcpy(text, typeid(*wide).name()));
  for (auto [a, b] : all) sum += a + b;
  delete new Wide;
  each<<<1, 1>>>([=] __host__ __device__(int i) { out[i] = sum; });
  return hits + cudaMemcpyToSymbol(weights, out, 4);
}
