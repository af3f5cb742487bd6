int host();
int twin();
__device__ int twin();
__device__ int caller() {
  twin();
  return host();  // fires
}
template <class T> __device__ int dependent(T t) { return host(t); }
struct Base { __device__ int host(); };
template <class T> struct Inherits : Base { __device__ int f() { return host(); } };
template <class T> struct Unused { __device__ int f() { return host(); } };  // fires
