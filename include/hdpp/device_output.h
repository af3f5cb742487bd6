// The standard output. The device's own `printf` lacks some of C's formats, so it only gets finished text.
// What is meant for the standard error goes the same way.
namespace __hdpp { namespace output {

typedef decltype(sizeof 0) size;

struct Sink {
  char pending[256];
  size count, length;

  HDPP_HD Sink() : count(0), length(0) {}
  HDPP_HD ~Sink() { flush(); }
  HDPP_HD void flush() {
    pending[length] = 0;
    if (length) ::__hdpp::c::printf("%s", pending);
    length = 0;
  }
  HDPP_HD __attribute__((noinline)) void put(char c) {
    if (!c || length + 1 == sizeof pending) flush();
    c ? void(pending[length++] = c) : void(::__hdpp::c::printf("%c", 0));
    count++;
  }
};

HDPP_HD inline int vprintf(const char *format, __builtin_va_list arguments) {
  Sink sink;
  return ::__hdpp::formatting::print(sink, format, arguments);
}
HDPP_HD inline int vfprintf(void *, const char *format, __builtin_va_list arguments) { return output::vprintf(format, arguments); }
HDPP_HD inline int printf(const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  const int count = output::vprintf(format, arguments);
  __builtin_va_end(arguments);
  return count;
}
HDPP_HD inline int fprintf(void *, const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  const int count = output::vprintf(format, arguments);
  __builtin_va_end(arguments);
  return count;
}

HDPP_HD inline size fwrite(const void *data, size each, size count, void *) {
  Sink sink;
  for (size at = 0; at < each * count; at++) sink.put(static_cast<const char *>(data)[at]);
  return each ? count : 0;
}
HDPP_HD inline int fputs(const char *text, void *) { return ::__hdpp::c::printf("%s", text), 1; }
HDPP_HD inline int puts(const char *text) { return ::__hdpp::c::printf("%s\n", text), int(::__hdpp::bytes::strlen(text) + 1); }
HDPP_HD inline int putchar(int c) { return ::__hdpp::c::printf("%c", c), (unsigned char)c; }
HDPP_HD inline int fputc(int c, void *) { return output::putchar(c); }
HDPP_HD inline int putc(int c, void *) { return output::putchar(c); }
HDPP_HD inline int fflush(void *) { return 0; }

} }
