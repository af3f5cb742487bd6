// <ctype.h> in the C locale.
namespace __hdpp { namespace ctype {

HDPP_HD constexpr int isupper(int c) noexcept { return c >= 'A' && c <= 'Z'; }
HDPP_HD constexpr int islower(int c) noexcept { return c >= 'a' && c <= 'z'; }
HDPP_HD constexpr int isdigit(int c) noexcept { return c >= '0' && c <= '9'; }
HDPP_HD constexpr int isalpha(int c) noexcept { return isupper(c) || islower(c); }
HDPP_HD constexpr int isalnum(int c) noexcept { return isalpha(c) || isdigit(c); }
HDPP_HD constexpr int isxdigit(int c) noexcept { return isdigit(c) || ((c | 32) >= 'a' && (c | 32) <= 'f'); }
HDPP_HD constexpr int isblank(int c) noexcept { return c == ' ' || c == '\t'; }
HDPP_HD constexpr int isspace(int c) noexcept { return c == ' ' || (c >= '\t' && c <= '\r'); }
// In parentheses, since glibc may make it a macro.
HDPP_HD constexpr int (isascii)(int c) noexcept { return c >= 0 && c <= 127; }
HDPP_HD constexpr int isprint(int c) noexcept { return c >= ' ' && c <= '~'; }
HDPP_HD constexpr int isgraph(int c) noexcept { return isprint(c) && c != ' '; }
HDPP_HD constexpr int iscntrl(int c) noexcept { return (c >= 0 && c < ' ') || c == 127; }
HDPP_HD constexpr int ispunct(int c) noexcept { return isgraph(c) && !isalnum(c); }
HDPP_HD constexpr int tolower(int c) noexcept { return isupper(c) ? c + 32 : c; }
HDPP_HD constexpr int toupper(int c) noexcept { return islower(c) ? c - 32 : c; }

} }
