#define API static inline
#define TEMPLATE template <class T> inline
#define GETTER(type, name) type name##_value; type name() const { return name##_value; }
#define WRAP(...) __VA_ARGS__
#define EMPTY
API int by_prefix() { return 1; }
TEMPLATE T by_head(T x) { return x; }
struct Fields { GETTER(int, size) };
WRAP(struct Wrapped { int first; int in_argument() { return 2; } };)
EMPTY int after_nothing() { return 3; }

__global__ void kernel(int *out) { *out = by_prefix() + by_head(1) + Fields().size() + Wrapped().in_argument() + after_nothing(); }
