#pragma once
struct Registry {
  int size;
  Registry() : size(3) {}
};
inline Registry &registry() {
  static Registry own;
  return own;
}
void grow();
