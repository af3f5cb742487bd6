void fill(int *a, int n, float real, bool flag, const int fixed) {
#pragma hdpp kernel for reduction(max: real) reduction(||: flag)
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma hdpp kernel for reduction(^: real)  // fires
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma hdpp kernel for reduction(+: fixed)  // fires
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma hdpp kernel for reduction(+: real) reduction(*: real)  // fires
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma hdpp kernel for reduction(+: real)
  for (int i = 0; i < n; i++) real *= 2;  // fires
}
