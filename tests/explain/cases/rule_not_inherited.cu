struct Base { Base(int, int = 0); };
struct Derived : Base {
  using Base::Base;
  Derived(int);
};
void caller() { Derived d(1); }  // explain
