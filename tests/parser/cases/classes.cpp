namespace outer::inline v1 {
struct Base { virtual ~Base() = default; virtual int f() const & = 0; };
class alignas(16) Derived final : public virtual Base {
  unsigned bits : 3 = 1, : 0;
  Derived (*factory)();
  friend struct Base;
  friend bool operator==(const Derived &, const Derived &) { return true; }
  union { int i; float x; };
public:
  explicit(true) Derived(int a) try : Base{}, i(a) {} catch (...) {}
  Derived(Derived &&) = delete;
  ~Derived() override;
  int f() const & override final { struct Local { int get() { return 1; } }; return Local().get(); }
  operator const char *() const;
  void *operator new[](unsigned long);
  int operator()(int), operator[](int);
  bool operator and(int);
  using Base::Base;
  static constexpr int size = 2;
};
Derived::~Derived() {}
Derived::operator const char *() const { return ""; }
}
namespace shorter = outer;
int shorter::Derived::operator()(int) { return 0; }
namespace { struct { int unnamed; } object; }
using namespace outer;
