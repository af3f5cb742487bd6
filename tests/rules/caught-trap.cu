// flags: --rules=build --infer --on-throw=trap
int checked(int x) { if (x < 0) throw x; return x; }
int recovers(int x) {
  try { return checked(x); } catch (...) { return 0; }  // fires
}
int cannot_fail(int x) {
  try { return x + 1; } catch (...) { return 0; }
}
__global__ void kernel(int *p) { *p = recovers(*p) + cannot_fail(*p); }
