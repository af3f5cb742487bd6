// flags: -std=c++11
#define only(...) f(0, ##__VA_ARGS__)
only() only(1) "??!" a ??( ??) 1'2' x<=>y
??=define trigraph 1 ??/
  + 2
trigraph
