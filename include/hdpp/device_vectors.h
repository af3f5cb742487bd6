// gcc's `vector_size` types, which nvcc refuses on the device, as arrays whose operators go element by element.
namespace __hdpp { namespace vectors {

typedef decltype(sizeof 0) size;

template <size Bytes> struct Signed { typedef long type; };
template <> struct Signed<4> { typedef int type; };
template <> struct Signed<2> { typedef short type; };
template <> struct Signed<1> { typedef signed char type; };

template <class T, size Bytes> struct alignas(Bytes < 16 ? Bytes : 16) Vector {
  static constexpr size count = Bytes / sizeof(T);
  typedef Vector<typename Signed<sizeof(T)>::type, Bytes> Mask;
  T elements[count];

  HDPP_HD HDPP_CONSTEXPR14 T &operator[](size at) { return elements[at]; }
  HDPP_HD constexpr const T &operator[](size at) const { return elements[at]; }

  // A cast keeps the bytes.
  template <class Other, class = char[sizeof(Other) == Bytes ? 1 : -1]> HDPP_HD explicit operator Other() const {
    Other other;
    __builtin_memcpy(&other, elements, Bytes);
    return other;
  }

  // A vector, or a scalar that stands for one.
  struct Operand {
    T elements[count];
    template <class U> HDPP_HD Operand(const Vector<U, Bytes> &vector) { for (size at = 0; at < count; at++) elements[at] = T(vector[at]); }
    HDPP_HD Operand(T scalar) { for (T &element : elements) element = scalar; }
  };

  HDPP_HD Vector &operator+=(const Operand &b) { for (size at = 0; at < count; at++) elements[at] += b.elements[at]; return *this; }
  HDPP_HD Vector &operator-=(const Operand &b) { for (size at = 0; at < count; at++) elements[at] -= b.elements[at]; return *this; }
  HDPP_HD Vector &operator*=(const Operand &b) { for (size at = 0; at < count; at++) elements[at] *= b.elements[at]; return *this; }
  HDPP_HD Vector &operator/=(const Operand &b) { for (size at = 0; at < count; at++) elements[at] /= b.elements[at]; return *this; }
  HDPP_HD Vector &operator%=(const Operand &b) { for (size at = 0; at < count; at++) elements[at] %= b.elements[at]; return *this; }
  HDPP_HD Vector &operator&=(const Operand &b) { for (size at = 0; at < count; at++) elements[at] &= b.elements[at]; return *this; }
  HDPP_HD Vector &operator|=(const Operand &b) { for (size at = 0; at < count; at++) elements[at] |= b.elements[at]; return *this; }
  HDPP_HD Vector &operator^=(const Operand &b) { for (size at = 0; at < count; at++) elements[at] ^= b.elements[at]; return *this; }
  HDPP_HD Vector &operator<<=(const Operand &b) { for (size at = 0; at < count; at++) elements[at] <<= b.elements[at]; return *this; }
  HDPP_HD Vector &operator>>=(const Operand &b) { for (size at = 0; at < count; at++) elements[at] >>= b.elements[at]; return *this; }
  HDPP_HD Vector &operator++() { return *this += T(1); }
  HDPP_HD Vector &operator--() { return *this -= T(1); }
  HDPP_HD Vector operator++(int) { const Vector old = *this; return ++*this, old; }
  HDPP_HD Vector operator--(int) { const Vector old = *this; return --*this, old; }
  HDPP_HD Vector operator+() const { return *this; }
  HDPP_HD Vector operator-() const { Vector a = *this; for (T &element : a.elements) element = T(-element); return a; }
  HDPP_HD Vector operator~() const { return *this ^ T(-1); }
  HDPP_HD Mask operator!() const { return *this == T(0); }

  static HDPP_HD Vector all(T scalar) { Vector a; for (T &element : a.elements) element = scalar; return a; }
  friend HDPP_HD Vector operator+(Vector a, const Operand &b) { return a += b; }
  friend HDPP_HD Vector operator+(T a, const Vector &b) { return all(a) += b; }
  friend HDPP_HD Vector operator-(Vector a, const Operand &b) { return a -= b; }
  friend HDPP_HD Vector operator-(T a, const Vector &b) { return all(a) -= b; }
  friend HDPP_HD Vector operator*(Vector a, const Operand &b) { return a *= b; }
  friend HDPP_HD Vector operator*(T a, const Vector &b) { return all(a) *= b; }
  friend HDPP_HD Vector operator/(Vector a, const Operand &b) { return a /= b; }
  friend HDPP_HD Vector operator/(T a, const Vector &b) { return all(a) /= b; }
  friend HDPP_HD Vector operator%(Vector a, const Operand &b) { return a %= b; }
  friend HDPP_HD Vector operator%(T a, const Vector &b) { return all(a) %= b; }
  friend HDPP_HD Vector operator&(Vector a, const Operand &b) { return a &= b; }
  friend HDPP_HD Vector operator&(T a, const Vector &b) { return all(a) &= b; }
  friend HDPP_HD Vector operator|(Vector a, const Operand &b) { return a |= b; }
  friend HDPP_HD Vector operator|(T a, const Vector &b) { return all(a) |= b; }
  friend HDPP_HD Vector operator^(Vector a, const Operand &b) { return a ^= b; }
  friend HDPP_HD Vector operator^(T a, const Vector &b) { return all(a) ^= b; }
  friend HDPP_HD Vector operator<<(Vector a, const Operand &b) { return a <<= b; }
  friend HDPP_HD Vector operator<<(T a, const Vector &b) { return all(a) <<= b; }
  friend HDPP_HD Vector operator>>(Vector a, const Operand &b) { return a >>= b; }
  friend HDPP_HD Vector operator>>(T a, const Vector &b) { return all(a) >>= b; }

  // Where a comparison holds, all bits are set.
  friend HDPP_HD Mask operator==(const Vector &a, const Operand &b) { Mask m; for (size at = 0; at < count; at++) m[at] = -(a[at] == b.elements[at]); return m; }
  friend HDPP_HD Mask operator==(T a, const Vector &b) { return all(a) == b; }
  friend HDPP_HD Mask operator!=(const Vector &a, const Operand &b) { Mask m; for (size at = 0; at < count; at++) m[at] = -(a[at] != b.elements[at]); return m; }
  friend HDPP_HD Mask operator!=(T a, const Vector &b) { return all(a) != b; }
  friend HDPP_HD Mask operator<(const Vector &a, const Operand &b) { Mask m; for (size at = 0; at < count; at++) m[at] = -(a[at] < b.elements[at]); return m; }
  friend HDPP_HD Mask operator<(T a, const Vector &b) { return all(a) < b; }
  friend HDPP_HD Mask operator<=(const Vector &a, const Operand &b) { Mask m; for (size at = 0; at < count; at++) m[at] = -(a[at] <= b.elements[at]); return m; }
  friend HDPP_HD Mask operator<=(T a, const Vector &b) { return all(a) <= b; }
  friend HDPP_HD Mask operator>(const Vector &a, const Operand &b) { Mask m; for (size at = 0; at < count; at++) m[at] = -(a[at] > b.elements[at]); return m; }
  friend HDPP_HD Mask operator>(T a, const Vector &b) { return all(a) > b; }
  friend HDPP_HD Mask operator>=(const Vector &a, const Operand &b) { Mask m; for (size at = 0; at < count; at++) m[at] = -(a[at] >= b.elements[at]); return m; }
  friend HDPP_HD Mask operator>=(T a, const Vector &b) { return all(a) >= b; }
  friend HDPP_HD Mask operator&&(const Vector &a, const Operand &b) { Mask m; for (size at = 0; at < count; at++) m[at] = -(a[at] && b.elements[at]); return m; }
  friend HDPP_HD Mask operator&&(T a, const Vector &b) { return all(a) && b; }
  friend HDPP_HD Mask operator||(const Vector &a, const Operand &b) { Mask m; for (size at = 0; at < count; at++) m[at] = -(a[at] || b.elements[at]); return m; }
  friend HDPP_HD Mask operator||(T a, const Vector &b) { return all(a) || b; }
};

template <class V, class Mask> HDPP_HD V shuffle(const V &first, const V &second, const Mask &mask) {
  V result;
  for (size at = 0; at < V::count; at++) result[at] = (size(mask[at]) & V::count ? second : first)[size(mask[at]) % V::count];
  return result;
}
template <class V, class Mask> HDPP_HD V shuffle(const V &vector, const Mask &mask) { return vectors::shuffle(vector, vector, mask); }

} }
