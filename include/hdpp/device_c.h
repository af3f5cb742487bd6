// What the toolkit declares for the device, but later than these headers stand.
extern "C" HDPP_HD int printf(const char *, ...);
extern "C" HDPP_HD void free(void *) noexcept;
namespace __hdpp { namespace c {

using ::free;
using ::printf;

} }
