// Exact decimal numbers, for printing and reading floating-point ones. A `double` has at most 767 significant digits.
namespace __hdpp { namespace decimal {

typedef unsigned long long u64;

// The value is 0.DIGITS times ten to the power `point`. The last digit is never zero.
struct Decimal {
  static const int room = 800;
  unsigned char digits[room + 20];
  int count, point;
  // Digits that are not zero have been dropped.
  bool is_cut;

  HDPP_HD explicit Decimal(u64 value) : count(0), point(0), is_cut(false) {
    for (u64 rest = value; rest; rest /= 10) point = ++count;
    for (int at = count; at--; value /= 10) digits[at] = value % 10;
    trim();
  }

  HDPP_HD int digit(int at) const { return at >= 0 && at < count ? digits[at] : 0; }

  HDPP_HD void append(int digit) {
    if (count < room) digits[count++] = digit;
    else is_cut |= digit != 0;
  }

  HDPP_HD void trim() {
    while (count > room || (count && !digits[count - 1])) is_cut |= digits[--count] != 0;
  }

  // Multiplies by two to this power.
  HDPP_HD __attribute__((noinline)) void scale(int exponent) {
    while (count && exponent) {
      const int step = exponent > 60 ? 60 : exponent < -60 ? -60 : exponent;
      step > 0 ? multiply(step) : divide(-step);
      trim();
      exponent -= step;
    }
  }

  HDPP_HD void multiply(int bits) {
    const int growth = 19;
    u64 carry = 0;
    for (int at = count + growth; at--; carry /= 10) carry += u64(digit(at - growth)) << bits, digits[at] = carry % 10;
    int zeros = 0;
    while (!digits[zeros]) zeros++;
    count += growth - zeros, point += growth - zeros;
    for (int at = 0; at < count; at++) digits[at] = digits[at + zeros];
  }

  // Each digit is written after the one at its place has been read.
  HDPP_HD void divide(int bits) {
    const int old_count = count;
    u64 rest = 0;
    count = 0;
    for (int at = 0; at < old_count || rest; at++, rest &= (1ull << bits) - 1) {
      rest = rest * 10 + (at < old_count ? digits[at] : 0);
      if (count || rest >> bits) append(int(rest >> bits));
      else point--;
    }
  }

  // Keeps so many digits. A tie goes to the even one.
  HDPP_HD void round(int kept) {
    if (kept >= count) return;
    const bool goes_up = digit(kept) > 5 || (digit(kept) == 5 && (kept + 1 < count || digit(kept - 1) % 2));
    count = kept < 0 ? 0 : kept;
    while (goes_up && count && digits[count - 1] == 9) count--;
    if (goes_up && count) digits[count - 1]++;
    else if (goes_up) digits[0] = count = 1, point++;
    trim();
  }
};

} }
