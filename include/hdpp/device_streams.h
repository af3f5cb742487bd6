// `std::cout`, `cerr` and `clog`. Each thread has its own, which starts with the host's format and has no buffer.
// libstdc++'s inline members work on it, and the bodies of those that would need a locale are replaced by these.
namespace __hdpp { namespace streams {

using ::__hdpp::formatting::Specification;
using ::__hdpp::output::Sink;

enum Flag : unsigned {
  BoolAlpha = 1, Dec = 2, Fixed = 4, Hex = 8, Internal = 16, Left = 32, Oct = 64, Right = 128, Scientific = 256,
  ShowBase = 512, ShowPoint = 1024, ShowPos = 2048, SkipWs = 4096, Uppercase = 16384
};

// The layout of `std::ostream`, with its virtual base after its first word.
struct Stream {
  const long *table, *table_of_base;
  long precision, width;
  unsigned flags, exceptions, state;
  char unused[188];
  char fill;
  bool has_fill;
  void *buffer, *facets[3];

  HDPP_HD Specification take_field() {
    Specification how = {};
    const unsigned adjustment = flags & (Left | Right | Internal);
    how.is_left = adjustment == Left, how.has_zeros = adjustment == Internal, how.fill = has_fill ? fill : ' ';
    how.width = int(width), how.precision = -1, width = 0;
    return how;
  }
  HDPP_HD char letter(char lower) const { return flags & Uppercase ? lower - 32 : lower; }
};

template <class T> HDPP_HD T &standard(const void *of_host) {
  static_assert(sizeof(T) == sizeof(Stream), "hdpp does not know this layout of std::ostream");
  // The offset of the virtual base stands three words before where a table's pointer points.
  static const long table[4] = {sizeof(void *)};
  const ::__hdpp::threads::Filling filling(of_host, sizeof(Stream), alignof(Stream));
  Stream &own = *static_cast<Stream *>(filling.object);
  if (filling) {
    own = *static_cast<const Stream *>(of_host);
    if (!own.table) own.precision = 6, own.flags = Dec | SkipWs;
    own.table = table + 3, own.width = 0;
  }
  return reinterpret_cast<T &>(own);
}

template <class T> HDPP_HD Stream &layout(T &stream) { return reinterpret_cast<Stream &>(stream); }

template <class T> HDPP_HD T &write(T &stream, const char *text, long length) {
  if (!layout(stream).state) ::__hdpp::output::fwrite(text, 1, length, nullptr);
  return stream;
}

template <class T> HDPP_HD T &insert_text(T &stream, const char *text, long length) {
  Sink sink;
  if (!layout(stream).state) ::__hdpp::formatting::put_text(sink, layout(stream).take_field(), text, length);
  return stream;
}

HDPP_HD inline void put(Stream &stream, unsigned long long bits, bool is_signed) {
  const unsigned base = stream.flags & (Dec | Hex | Oct);
  Specification how = stream.take_field();
  how.conversion = base == Oct ? 'o' : base == Hex ? stream.letter('x') : 'd';
  how.is_alternate = stream.flags & ShowBase, how.has_plus = stream.flags & ShowPos;
  const bool has_sign = is_signed && how.conversion == 'd', is_negative = has_sign && bits >> 63;
  Sink sink;
  ::__hdpp::formatting::put_integer(sink, how, is_negative ? 0 - bits : bits, has_sign ? how.sign(is_negative) : 0);
}
HDPP_HD inline void put(Stream &stream, long value) { put(stream, value, true); }
HDPP_HD inline void put(Stream &stream, long long value) { put(stream, value, true); }
HDPP_HD inline void put(Stream &stream, unsigned long value) { put(stream, value, false); }
HDPP_HD inline void put(Stream &stream, unsigned long long value) { put(stream, value, false); }
HDPP_HD inline void put(Stream &stream, bool value) {
  stream.flags & BoolAlpha ? void(insert_text(stream, value ? "true" : "false", 5 - value)) : put(stream, value, true);
}
HDPP_HD inline void put(Stream &stream, const void *address) {
  const unsigned flags = stream.flags;
  stream.flags = (flags & ~(Dec | Oct | Uppercase)) | Hex | ShowBase;
  put(stream, (unsigned long long)address, false);
  stream.flags = flags;
}
HDPP_HD inline void put(Stream &stream, double value) {
  const unsigned style = stream.flags & (Fixed | Scientific);
  Specification how = stream.take_field();
  how.conversion = style == Fixed ? 'f' : stream.letter(style == Scientific ? 'e' : style ? 'a' : 'g');
  how.precision = style == (Fixed | Scientific) ? -1 : int(stream.precision);
  how.is_alternate = stream.flags & ShowPoint, how.has_plus = stream.flags & ShowPos;
  Sink sink;
  ::__hdpp::formatting::put_real(sink, how, value);
}
HDPP_HD inline void put(Stream &stream, long double value) { put(stream, double(value)); }

template <class T, class Value> HDPP_HD T &insert(T &stream, Value value) {
  if (!layout(stream).state) put(layout(stream), value);
  return stream;
}

} }
