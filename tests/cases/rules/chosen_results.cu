// about: the overload that the targets choose has a result that does not suit
// expect: diagnostics
struct OnHost {};
struct OnDevice {};
struct Anywhere {};
template <class T> __host__ OnHost pick(T);
template <class T> __device__ OnDevice pick(T);
template <class T> __host__ __device__ Anywhere mixed(T);
__host__ OnHost mixed(float);
__device__ OnDevice mixed(int);

__host__ __device__ void both() {
  OnHost a = pick(1);  // error(device)
  OnDevice b = pick(1);  // error(host)
  Anywhere c = mixed(1.0);
  Anywhere d = mixed(1);  // error(device)
}
__device__ void device(OnHost target) {
  int number = pick(1);  // error
  target = pick(1);  // error
}
template <class T> __device__ void instantiated() {
  OnHost a = pick(T());  // error
}
__device__ void user() { instantiated<int>(); }
OnHost (*fine)(float) = mixed;
OnDevice (*wrong)(int) = mixed;  // error

void needed(OnHost);
template <class T> __device__ auto guarded(T x) -> decltype(needed(x));
__device__ void substitution() { guarded(OnHost()); }  // error
