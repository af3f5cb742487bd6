// A kernel that stops says why. One thread speaks for all, and the others wait for it before they trap.
namespace __hdpp { namespace failure {

HDPP_HD __attribute__((noreturn, noinline)) inline void stop(const char *why) {
  static unsigned state;
  if (::__hdpp::once::begin(state)) ::__hdpp::c::printf("hdpp: a kernel stops: %s\n", why), ::__hdpp::once::end(state);
  ::__hdpp::trap();
}

HDPP_HD __attribute__((noreturn)) inline void abort() { stop("`abort` is called"); }

} }
