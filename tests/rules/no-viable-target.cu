int host();
int twin();
__device__ int twin();
__device__ int caller() {
  twin();
  return host();  // fires
}
template <class T> __device__ int dependent(T t) { return host(t); }
