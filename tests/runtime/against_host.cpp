// The device's runtime, compiled for the host, against glibc and libstdc++ on seeded random input.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <algorithm>
#include <complex>
#include <list>
#include <random>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#define HDPP_HD
#define HDPP_DEVICE
#define HDPP_CONSTEXPR14 constexpr
#define HDPP_VARIANT tested
#define HDPP_SET_ERRNO(number) void(errno = number)
#define HDPP_STOP(why) (puts(why), abort())
// One thread needs no lock.
namespace __hdpp { namespace locks {
struct Mutex {};
void pthread_mutex_lock(Mutex *) {}
void pthread_mutex_unlock(Mutex *) {}
} }
#include "device_ctype.h"
#include "device_numbers.h"
#include "device_decimal.h"
#include "device_formatting.h"
#include "device_reals.h"
#include "device_scanning.h"
#include "device_complex.h"
#include "device_hashing.h"
#include "device_lists.h"
#include "device_random.h"
#include "device_sorting.h"
#include "device_trees.h"

namespace ours = __hdpp;
std::mt19937_64 chance(1);
int failures;
#define EXPECT(condition, ...) ((condition) || ++failures > 20 || (printf("line %d: ", __LINE__), printf(__VA_ARGS__), puts("")))

unsigned below(unsigned bound) { return chance() % bound; }
template <class T> T pick(std::initializer_list<T> all) { return all.begin()[below(all.size())]; }
template <class T> bool same_bits(T a, T b) { return !memcmp(&a, &b, sizeof a); }

double any_double() {
  const unsigned long long bits = chance();
  double value;
  memcpy(&value, &bits, sizeof value);
  return pick({value, value, double(int(bits)) / (1 << below(20)), below(2000) / 8.0, below(100000) * 1e-5 * pow(10, int(below(30)) - 15),
               pick({0.0, -0.0, 5e-324, 0.5, 9.5, 999999.5, 0.0001, 1e23, HUGE_VAL, -HUGE_VAL, double(NAN)})});
}

bool is_about_a_million(double value) { return std::round(value) == 1e6; }
bool is_about_a_million(const char *) { return false; }

template <class T> void compare_format(const std::string &conversion, T value) {
  std::string format = "<%";
  for (char flag : {'-', '+', ' ', '#', '0'}) format.append(below(4) == 0, flag);
  format += pick<std::string>({"", "", std::to_string(1 + below(30))}) + pick<std::string>({"", ".", "." + std::to_string(below(20)), "." + std::to_string(below(400))});
  format += conversion + ">";
  char expected[1000] = {}, got[1000] = {};
  const size_t room = pick<size_t>({1000, 1000, below(12)});
  const int length = snprintf(expected, room, format.c_str(), value);
  // Where rounding adds a digit, glibc drops the zeros that `#` asks for.
  if (format.find('#') != format.npos && tolower(conversion[0]) == 'g' && is_about_a_million(value)) return;
  EXPECT(ours::formatting::snprintf(got, room, format.c_str(), value) == length && !strcmp(got, expected), "%s: %s, not %s", format.c_str(), got, expected);
}

void formatting() {
  compare_format(pick<std::string>({"e", "E", "f", "F", "g", "G", "a", "A"}), any_double());
  const std::string integer = pick<std::string>({"d", "i", "u", "o", "x", "X"});
  compare_format(pick<std::string>({"", "h", "hh"}) + integer, int(chance()) >> below(32));
  compare_format(pick<std::string>({"l", "ll", "z", "j", "t"}) + integer, long(chance()) >> below(64));
  compare_format("s", pick<const char *>({"", "text", "a longer text than most", nullptr}));
  compare_format("c", int('a' + below(26)));
}

std::string any_number() {
  char text[2000];
  snprintf(text, sizeof text, pick({"%.*e", "%.*a", "%.*g"}), pick({int(below(20)), 16, 17, 8, int(below(800))}), any_double());
  if (below(4)) return text;
  // The exact middle between two neighbours, and just beside it.
  const double low = fabs(any_double());
  const float small = fabsf(float(any_double()));
  snprintf(text, sizeof text, "%.780Le", below(2) ? (0.0L + low + nextafter(low, HUGE_VAL)) / 2 : (0.0L + small + nextafterf(small, HUGE_VALF)) / 2);
  std::string middle = text;
  if (middle.size() > 700 && below(2)) middle.insert(782, std::string(below(60), '0') + "1");
  return middle;
}

std::string any_text() {
  std::string text;
  for (int part = below(6); part--;)
    text += pick<std::string>({" ", "-", "+", "0", "0x", ".", "e", "p", "7", "12", "inf", "INITY", "nan", "(5)", "f", "99999999999999999999", "e-330"});
  return text;
}

template <class F> void compare_reading(const std::string &text, F own, F hosts) {
  char *end, *expected_end;
  errno = 0;
  const auto expected = hosts(text.c_str(), &expected_end);
  const int error = std::exchange(errno, 0);
  const auto got = own(text.c_str(), &end);
  EXPECT(same_bits(got, expected) && end == expected_end && errno == error, "%.60s: %a, not %a", text.c_str(), double(got), double(expected));
}

void reading() {
  const std::string text = below(3) ? any_number() : any_text();
  compare_reading<double (*)(const char *, char **)>(text, ours::reals::strtod, strtod);
  compare_reading<float (*)(const char *, char **)>(text, ours::reals::strtof, strtof);
  compare_reading<long (*)(const char *, char **)>(any_text(), [](const char *at, char **end) { return ours::numbers::strtol(at, end, 0); },
                                                   [](const char *at, char **end) { return strtol(at, end, 0); });
}

void scanning() {
  std::string format, text;
  for (int part = 0; part < 3; part++) {
    const std::string conversion = pick<std::string>({"d", "i", "hhu", "lx", "ho", "f", "lg", "s", "c", "[a-c1]", "[^,]", "n"});
    format += "%" + std::string(below(6) == 0 && conversion != "n", '*') + pick<std::string>({"", "", "3"}) + conversion + pick<std::string>({"", " ", ",", "%%"});
    text += pick<std::string>({"", "-17", "0x1F", "077", "2.5e3", "1e", ".5", "abc", "+", "123456"}) + pick<std::string>({" ", " ", ",", "%"});
  }
  text.resize(text.size() - below(2));
  alignas(8) char expected[3][64] = {}, got[3][64] = {};
  const int count = sscanf(text.c_str(), format.c_str(), expected[0], expected[1], expected[2]);
  const int own = ours::scanning::sscanf(text.c_str(), format.c_str(), got[0], got[1], got[2]);
  EXPECT(own == count && !memcmp(got, expected, sizeof got), "`%s` as `%s`: %d, not %d", text.c_str(), format.c_str(), own, count);
}

void sorting() {
  std::vector<short> all(below(300));
  for (short &element : all) element = short(chance());
  const auto compare = [](const void *a, const void *b) { return (*(const short *)a >> 10) - (*(const short *)b >> 10); };
  std::vector<short> expected = all;
  std::stable_sort(expected.begin(), expected.end(), [&](short a, short b) { return compare(&a, &b) < 0; });
  ours::sorting::qsort(all.data(), all.size(), sizeof(short), compare);
  const short key = short(chance());
  EXPECT(all == expected, "%zu elements are out of order", all.size());
  EXPECT(all.empty() || ours::sorting::bsearch(&key, all.data(), all.size(), 2, compare) == bsearch(&key, all.data(), all.size(), 2, compare), "%d", key);
}

void drawing() {
  unsigned seed = pick<unsigned>({0, 1, unsigned(chance())}), own_seed = seed;
  srand(seed), ours::random::srand(seed);
  for (int round = 0; round < 40; round++) EXPECT(rand() == ours::random::rand() && rand_r(&seed) == ours::numbers::rand_r(&own_seed), "round %d", round);
}

void hashing() {
  const std::string text = any_text() + any_text();
  EXPECT(ours::hashing::_Hash_bytes(text.data(), text.size(), 7) == std::_Hash_bytes(text.data(), text.size(), 7), "%s", text.c_str());
  std::__detail::_Prime_rehash_policy expected(pick({1.0f, 0.3f, 4.0f})), own = expected;
  for (size_t buckets = 1, elements = 0, round = 0; round < 30; round++) {
    const size_t added = pick<size_t>({1, 1, below(50), elements});
    const auto [grows, next] = expected._M_need_rehash(buckets, elements, added);
    const auto growth = ours::hashing::growth(&own, buckets, elements, added);
    EXPECT(growth.is_needed == grows && growth.buckets == next && own._M_next_resize == expected._M_next_resize, "%zu and %zu", elements, added);
    buckets = grows ? next : buckets, elements += added;
  }
}

using Node = std::_Rb_tree_node<int>;
using Link = std::_Rb_tree_node_base;
int value(const Link *link) { return *static_cast<const Node *>(link)->_M_valptr(); }

// The number of black nodes on each path, or a negative one if the tree is unsound.
int height(const Link *node) {
  if (!node) return 0;
  for (const Link *child : {node->_M_left, node->_M_right})
    if (child && (child->_M_parent != node || (ours::trees::is_red(node) && ours::trees::is_red(child)))) return -1000;
  const int left = height(node->_M_left);
  return left == height(node->_M_right) ? left + !ours::trees::is_red(node) : -1000;
}

void trees() {
  std::_Rb_tree_header tree;
  Link &header = tree._M_header;
  std::vector<Node> nodes(200);
  std::multiset<int> expected;
  for (Node &node : nodes) {
    if (below(5) < 2 && !expected.empty()) {
      Link *erased = header._M_left;
      for (int steps = below(expected.size()); steps--;) erased = ours::trees::_Rb_tree_increment(erased);
      expected.erase(expected.find(value(ours::trees::_Rb_tree_rebalance_for_erase(erased, header))));
    } else {
      expected.insert(*node._M_valptr() = below(100));
      Link *parent = &header;
      bool is_left = true;
      for (Link *at = header._M_parent; at; at = is_left ? at->_M_left : at->_M_right) parent = at, is_left = value(&node) < value(at);
      ours::trees::_Rb_tree_insert_and_rebalance(is_left, &node, parent, header);
    }
    bool holds = height(header._M_parent) >= 0;
    const Link *at = header._M_left;
    for (int element : expected) {
      const Link *const next = ours::trees::_Rb_tree_increment(at);
      holds &= value(at) == element && next == std::_Rb_tree_increment(at) && ours::trees::_Rb_tree_decrement(next) == at;
      at = next;
    }
    EXPECT(holds && at == &header, "a tree of %zu is unsound", expected.size());
  }
}

void lists() {
  std::list<int> own[2], expected[2];
  for (int round = 0; round < 30; round++) {
    const int which = below(2), size = int(own[which].size()), first = below(size + 1), last = first + below(size - first + 1);
    const auto node = [&](int list, int index) { return std::next(own[list].begin(), index)._M_node; };
    const auto end = [&](int list) { return own[list].end()._M_node; };
    switch (below(4)) {
      case 0: own[which].push_back(round), expected[which].push_back(round); break;
      case 1: ours::lists::_M_reverse(end(which)), expected[which].reverse(); break;
      case 2:
        // The sizes are the lists' own business, so they are swapped back and forth.
        own[0].swap(own[1]), ours::lists::swap(*end(0), *end(1)), ours::lists::swap(*end(0), *end(1)), expected[0].swap(expected[1]);
        break;
      default:
        if (first == last) break;
        ours::lists::_M_transfer(end(which), node(which, first), node(which, last));
        expected[which].splice(expected[which].end(), expected[which], std::next(expected[which].begin(), first), std::next(expected[which].begin(), last));
    }
    EXPECT(own[which] == expected[which] && std::equal(own[which].rbegin(), own[which].rend(), expected[which].rbegin()), "round %d", round);
  }
}

void complex_functions() {
  typedef __complex__ double Z;
  const auto part = [] { return pick({0.0, -0.0, 2.0, -2.0, (int(below(8000)) - 4000) / 1001.0, (int(below(200)) - 100) * 1e-9}); };
  const Z z = {part(), part()};
  const auto is_near = [](double got, double expected) {
    return got == expected ? std::signbit(got) == std::signbit(expected) : fabs(got - expected) <= 1e-12 * fabs(expected);
  };
#define COMPARE(name) { const Z got = ours::complex::name(z), expected = __builtin_##name(z); \
    EXPECT(is_near(__real__ got, __real__ expected) && is_near(__imag__ got, __imag__ expected), #name "(%g, %g) is (%g, %g), not (%g, %g)", \
           __real__ z, __imag__ z, __real__ got, __imag__ got, __real__ expected, __imag__ expected); }
  COMPARE(cexp) COMPARE(clog) COMPARE(csqrt) COMPARE(csin) COMPARE(ccos) COMPARE(ctan) COMPARE(csinh) COMPARE(ccosh) COMPARE(ctanh)
  COMPARE(casin) COMPARE(cacos) COMPARE(catan) COMPARE(casinh) COMPARE(cacosh) COMPARE(catanh)
}

int main() {
  for (int round = 0; round < 100000; round++) formatting(), reading(), scanning(), complex_functions();
  for (int round = 0; round < 1000; round++) sorting(), drawing(), hashing(), trees(), lists();
  printf("%d failures\n", failures);
  return failures != 0;
}
