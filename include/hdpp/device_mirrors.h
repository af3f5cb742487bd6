// The device's copies of variables that it shares with the host. `host_mirrors.h` keeps them alike around each launch.
// hdpp finds these two templates among the variables that nvcc registers, so it is nvcc that spells their arguments.
namespace __hdpp { namespace mirrors {

using ::__hdpp::statics::size;
using ::__hdpp::statics::Storage;

template <auto &Variable, size Bytes, size Alignment> HDPP_DEVICE Storage<Bytes, Alignment> named;
// That of a local static, which has no name outside its function.
template <class Name, size Bytes, size Alignment> HDPP_DEVICE Storage<Bytes, Alignment> local;

template <class T, T &Variable> HDPP_HD T &of() { return reinterpret_cast<T &>(named<Variable, sizeof(T), alignof(T)>); }
template <class Name, class T> HDPP_HD auto &of_local() { return local<Name, sizeof(T), alignof(T)>; }

} }
