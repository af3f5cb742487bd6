// flags: --extended-lambda
template <class F> __global__ void each(F f) { f(threadIdx.x); }
int twice(int x) { return [](int y) { return 2 * y; }(x); }

void launch(int *out) {
  each<<<1, 32>>>([=](int i) { out[i] = twice(i); });
  each<<<1, 32>>>([=](auto i) { out[i] = 1; });
  each<<<1, 32>>>([=](int i) { __syncthreads(); });
}
