// about: the targets of defaulted members, written or inferred, in classes and in templates
// expect: diagnostics
struct OnHost { OnHost() {} };
struct OnDevice { __device__ OnDevice() {} };
struct OnBoth { __host__ __device__ OnBoth() {} };

struct A : OnDevice { __host__ A() = default; };
struct B : OnHost { __device__ B() = default; };
struct C : OnDevice { __host__ __device__ C() = default; };
struct D : OnHost { __host__ __device__ D() = default; };
struct UnusedA : OnDevice { __host__ UnusedA() = default; };
struct UnusedB : OnHost { __device__ UnusedB() = default; };
struct E : OnDevice { __device__ E() = default; };
void host_a() { A a; }  // error
__device__ void device_b() { B b; }  // error
void host_e() { E e; }  // error

struct Outside : OnDevice { Outside(); };
Outside::Outside() = default;  // error
struct OutsideDevice : OnDevice { __device__ OutsideDevice(); };

struct Mixed : OnHost, OnDevice { Mixed() = default; };
struct UnusedMixed { OnHost a; OnDevice b; };
void host_mixed() { Mixed m; }  // error

template <class T> struct Plain { T held; Plain() = default; };
template <class T> struct Constant { T held; constexpr Constant() = default; };
template <class T> struct Written { T held; __host__ __device__ Written() = default; };
template <class T> struct ForHost { T held; __host__ ForHost() = default; };
inline __device__ void device_plain() { Plain<OnHost> a; }  // error
inline __device__ void device_for_host() { ForHost<OnBoth> a; }  // error

struct HostCopy { HostCopy() = default; HostCopy(const HostCopy &); HostCopy &operator=(const HostCopy &); };
struct Copier { HostCopy held; Copier() = default; __device__ Copier(const Copier &) = default; __device__ Copier &operator=(const Copier &) = default; };
struct HostEnd { ~HostEnd(); };
struct Ender { HostEnd held; __device__ ~Ender() = default; };
struct VirtualEnd { virtual ~VirtualEnd() = default; };
struct DeviceEnd : VirtualEnd { __device__ DeviceEnd() {} };
__device__ void ends() { DeviceEnd e; }
struct Initialized { int n = 1; OnBoth b; };
__device__ void initialized() { Initialized i; }
struct Trivial { __host__ Trivial() = default; };
struct HoldsTrivial { Trivial t; };
__device__ void trivial() { Trivial t; }  // error
__device__ void holds_trivial() { HoldsTrivial t; }  // error
struct HostMove { __host__ __device__ HostMove(); __host__ __device__ HostMove(const HostMove &); HostMove(HostMove &&); };
struct Mover : HostMove {};
__device__ void mover(Mover &m) { Mover n(static_cast<Mover &&>(m)); }
