// `device_mirrors.h` under `--managed`: the device has no copy of a variable, but the address of the host's.
namespace __hdpp { namespace mirrors {

typedef decltype(sizeof 0) size;

// It stands for a `statics::Storage`.
struct Reference {
  char *bytes;
  unsigned state;
};

template <auto &Variable, size Bytes, size Alignment> HDPP_DEVICE Reference named;
template <class Name, size Bytes, size Alignment> HDPP_DEVICE Reference local;

template <class T, T &Variable> HDPP_HD T &of() { return *reinterpret_cast<T *>(named<Variable, sizeof(T), alignof(T)>.bytes); }
template <class Name, class T> HDPP_HD auto &of_local() { return local<Name, sizeof(T), alignof(T)>; }

} }
