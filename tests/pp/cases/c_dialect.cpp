// flags: -x c -std=c99
#define R raw
#define u unicode
#define and &&
#define x 1
R"(text)" u"text" "a"x a.*b a->*b v<::w> and true
#if true
true_is_a_keyword
#endif
