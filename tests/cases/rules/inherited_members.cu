// about: inherited constructors have the targets of the base's, and the other subobjects have a say
// expect: diagnostics
struct OnHost { OnHost() {} OnHost(int) {} };
struct OnDevice { __device__ OnDevice() {} __device__ OnDevice(int) {} };
struct OnBoth { __host__ __device__ OnBoth() {} __host__ __device__ OnBoth(int) {} };
struct Pair { Pair(int) {} __device__ Pair(long) {} };
struct Generic { template <class T> __device__ Generic(T) {} };

struct A : OnHost { using OnHost::OnHost; };
struct B : OnDevice { using OnDevice::OnDevice; };
struct C : OnBoth { using OnBoth::OnBoth; };
struct D : Pair { using Pair::Pair; };
struct E : Generic { using Generic::Generic; };
struct F : OnBoth { using OnBoth::OnBoth; OnHost held; };  // error(device)
struct G : OnBoth { using OnBoth::OnBoth; OnDevice held; };  // error(host)
struct H : OnHost { using OnHost::OnHost; OnDevice held; };  // error(host)
struct I : OnDevice { using OnDevice::OnDevice; OnHost held; };  // error(device)
struct J : B { using B::B; };
struct K : OnHost { using OnHost::OnHost; __device__ K(int) ; };
struct L : OnDevice { using OnDevice::OnDevice; L(char *); };
template <class T> struct M : T { using T::T; };

void host_a() { A a(1), b; }
void host_b() { B a(1); }  // error
void host_b0() { B a; }  // error
void host_c() { C a(1); D d(1L); }
void host_e() { E a(1); }  // error
void host_f() { F a(1); }
void host_g() { G a(1); }
void host_h() { H a(1); }
void host_j() { J a(1); }  // error
void host_k() { K a(1); }
void host_l() { L a; }  // error
void host_m() { M<OnHost> a(1); M<OnBoth> b(1); }
__device__ void device_a() { A a(1); }  // error
__device__ void device_b() { B a(1), b; J j(1); }
__device__ void device_c() { C a(1); D d(1); E e(1); }
__device__ void device_f() { F a(1); }
__device__ void device_g() { G a(1); }
__device__ void device_i() { I a(1); }
__device__ void device_k() { K a(1); }
__device__ void device_l() { L a; }
__device__ void device_m() { M<OnDevice> a(1); M<OnBoth> b(1); }
struct Constant { constexpr Constant(int) {} };
struct N : Constant { using Constant::Constant; };
__device__ N device_variable(1);
__device__ void device_n() { N n(1); }
struct Assigns { __device__ Assigns &operator=(int); void put(int); };
struct O : Assigns { using Assigns::operator=; using Assigns::put; __device__ void put(int); };
__device__ void device_o(O &o) { o = 1; o.put(1); }
void host_o(O &o) { o.put(1); }
