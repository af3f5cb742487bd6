// flags: -std=c++20
#define str(...) #__VA_ARGS__
#define xstr(...) str(__VA_ARGS__)
#define cat(a, b) a##b
#define cat3(a, b, c) a ## b ## c
#define nothing
#define pair(a, b) a b
#define tight(a, b) [a|b]
str() str( a  +
 b ) str("\n" '\'' L"\\") str(a/**/b) str(, ,) str(R"x(a"b)x") str(@ \n) str(<: %:)
xstr(a nothing b) xstr(a nothing) xstr(nothing a) xstr(-nothing-) xstr(pair(, x)) xstr(pair(x, )y) xstr(tight( 1 , 2 ))
xstr(tight(,)) xstr(+pair(,)+) xstr(x cat(,) y) xstr(x cat(, z)) xstr((cat( a, b )))
cat(,) cat(a,) cat(,b) cat(a b, c d) cat3(,,) cat3(1,,3) cat3(,2,) cat(<,<) cat(<<,=) cat(-,>) cat(<=,>) cat(1,e) cat3(1e,+,3)
cat(.,5) cat(L,'a') cat(u8,"a") cat("a",_s) cat(%:,%:) cat(no,thing) cat(x,str)(nothing) cat(nothing,1)
#define hashes # ## #
#define mixed(x) a ## x #x x ## b
xstr(hashes) mixed(nothing) mixed()
#define wide(x) L ## #x
wide(text)
#define suffix(s) "a"s "b" s
#define PRI "d"
suffix(1) "%"PRI "%"_PRI 1'000'0 0x1p-3 1.e+x
#define minus(a) str(-a)
minus(nothing a) minus( nothing+) minus(pair(, x)) minus(pair(x, )+)
str(\u00C1b) str(é)
