// Ordinary uses of the standard library, which lead to thousands of calls inside it.
#include <algorithm>
#include <any>
#include <array>
#include <atomic>
#include <bit>
#include <bitset>
#include <chrono>
#include <compare>
#include <complex>
#include <deque>
#include <forward_list>
#include <functional>
#include <future>
#include <iomanip>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <queue>
#include <random>
#include <ranges>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <thread>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <valarray>
#include <variant>
#include <vector>

int containers() {
  std::map<std::string, std::vector<int>> m{{"a", {1, 2}}};
  m["b"].push_back(3);
  m.emplace("c", std::vector<int>(3));
  m.try_emplace("d");
  for (auto &[k, v] : m) v.insert(v.begin(), k.size());
  std::unordered_map<int, std::string> u;
  u[1] = "x";
  u.insert({2, "y"});
  u.erase(1);
  auto u2 = u;
  std::unordered_set<std::string> us{"a"};
  std::set<int, std::greater<>> s{1, 2, 3};
  auto n = s.extract(1);
  s.insert(std::move(n));
  std::deque<double> d(10, 1.);
  d.push_front(2);
  std::stable_sort(d.begin(), d.end());
  d.erase(d.begin() + 2);
  std::list<int> l{3, 1, 2};
  l.sort();
  l.unique();
  std::forward_list<int> fl{1, 2};
  fl.reverse();
  std::priority_queue<int> q;
  q.push(1);
  q.pop();
  std::vector<bool> vb(10);
  vb[2] = true;
  vb.flip();
  std::bitset<100> b;
  b.set(3) <<= 2;
  std::valarray<double> va(1., 5);
  va = va * 2. + sqrt(va);
  std::complex<double> c(1, 2);
  c = c * c + std::conj(c) / 2.;
  return std::accumulate(d.begin(), d.end(), 0.) + b.count() + va.sum() + (m == m) + std::norm(c);
}

struct B {
  virtual ~B() {}
  virtual int f() const = 0;
};
struct D : B, std::enable_shared_from_this<D> {
  int x = 1;
  int f() const override { return x; }
};
template <class... T>
struct over : T... {
  using T::operator()...;
};
template <class... T>
over(T...) -> over<T...>;
int utility() {
  std::variant<int, std::string, double> v = "x";
  v = 2.;
  int r = std::visit(
      over{[](int i) { return i; }, [](const std::string &s) { return (int)s.size(); }, [](auto) { return 0; }}, v);
  auto w = v;
  r += w == v;
  std::any a = std::string("x");
  r += std::any_cast<std::string &>(a).size();
  std::optional<std::string> o;
  o = "x";
  r += o.value_or("y").size();
  std::function<int(int)> f = [r](int x) { return x + r; };
  f = std::bind(std::plus<>{}, std::placeholders::_1, 3);
  r += f(1);
  auto p = std::make_shared<D>();
  std::shared_ptr<B> b = p;
  std::weak_ptr<B> wk = b;
  r += wk.lock()->f();
  std::unique_ptr<B> up = std::make_unique<D>();
  r += std::mem_fn(&B::f)(up);
  auto t = std::tuple_cat(std::make_tuple(1, 2.), std::tuple{std::string("a")}, std::pair{1, 'c'});
  r += std::apply([](auto &&...x) { return sizeof...(x); }, t);
  using namespace std::chrono_literals;
  auto du = 1h + 30min - 2.5s;
  r += std::chrono::duration_cast<std::chrono::seconds>(du).count();
  std::ostringstream os;
  os << std::setw(3) << r << "x" << 1.5 << std::quoted("a") << std::endl;
  std::mt19937_64 g;
  r += std::normal_distribution<>()(g) + std::poisson_distribution<>(3)(g);
  std::atomic<int> at{0};
  std::mutex m, m2;
  std::thread th([&] {
    std::scoped_lock l(m, m2);
    at++;
  });
  th.join();
  r += std::async([](int x) { return x; }, 1).get();
  return r;
}

struct P {
  int x;
  std::string n;
  auto operator<=>(const P &) const = default;
};
int sum(std::ranges::range auto &&r) {
  int s = 0;
  for (auto x : r) s += x;
  return s;
}
int ranges() {
  namespace v = std::views;
  std::vector<int> a{3, 1, 2};
  std::ranges::sort(a, std::greater{});
  int r = sum(a | v::filter([](int x) { return x % 2; }) | v::transform([](int x) { return x * x; }) | v::take(2));
  r += sum(v::iota(0, 10) | v::reverse | v::drop(2));
  std::vector<P> p{{1, "a"}, {.x = 2, .n = "b"}};
  std::ranges::sort(p);
  r += p[0] < p[1];
  r += p[0] != p[1];
  r += std::ranges::find(p, 2, &P::x)->x;
  std::span s(a);
  r += s.subspan(1).size();
  std::map<int, int> m{{1, 2}};
  r += sum(m | v::values);
  std::vector<std::vector<int>> vv{a, a};
  r += sum(vv | v::join);
  std::string t = "a b";
  for (auto w : t | v::split(' ')) r += std::ranges::distance(w);
  std::erase_if(a, [](auto x) { return x > 1; });
  std::optional<P> o = p[0];
  r += o < o;
  std::variant<int, P> va = p[0];
  r += va == va;
  auto arr = std::to_array({1, 2, 3});
  r += std::tuple(1, 2) < std::tuple(1, 3);
  return r + std::popcount(3u) + (a <=> a < 0) + (arr == arr);
}
