int before;
this is not a declaration;
int between();
struct Holder {
  int good;
  @ nonsense { with a block } int also_good;
  void unclosed(;
  int last();
};
}
namespace inner { 1 + 2 }
int after() {}
