// about: C++20 in a region: concepts, defaulted comparisons, and the constexpr library with its tag objects
// expect: same
// flags: -std=c++20
#pragma clang force_cuda_host_device begin
#include <compare>
#include <span>
#include <bit>
#include <ranges>
#include <array>
#include <algorithm>
#include <tuple>
#include <optional>
#include <string_view>
#include <numeric>
template<class T> concept Num = std::is_arithmetic_v<T>;
struct P { int a,b; auto operator<=>(const P&) const = default; };
template<Num T> T twice(T x) requires (sizeof(T)>1) { return 2*x; }
unsigned long long compute(unsigned seed){ std::array<P,3> v{{{3,int(seed&7)},{1,2},{3,4}}}; std::sort(v.begin(),v.end()); std::span<P> s(v); auto [a,b]=s.back(); std::optional<int> o=a; std::string_view sv="hello"; auto t=std::tuple(1,2); std::tie(a,std::ignore)=t; return twice(b)+std::popcount(seed)+std::countr_zero(seed)+*o+sv.find('l')+sv.at(seed%5)+a+std::gcd(seed,12u)+std::ranges::count_if(v,[](P p){return p.a==3;});}
#pragma clang force_cuda_host_device end
#include "probe.h"
