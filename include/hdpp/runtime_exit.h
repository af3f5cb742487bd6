// `exit` in a kernel loop. The thread leaves its status for the host and ends, so that what it has printed is kept.
namespace __hdpp { namespace exit {

// Each thread of a loop's kernel stores the same address here before it starts.
HDPP_DEVICE inline ::__hdpp::loops::Status *&status() {
  static __attribute__((shared)) ::__hdpp::loops::Status *address;
  return address;
}

HDPP_HD __attribute__((noreturn)) inline void leave(int code) {
  status()->exit_status = code, status()->has_exited = 1, ::__hdpp::once::is_abandoned() = true;
  asm volatile("exit;" ::: "memory");
  __builtin_unreachable();
}

} }
