void fill(int *a, int n) {
#pragma hdpp kernel for grid(n), block(64) stream(nullptr)
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma hdpp kernel for schedule(static)  // fires
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma hdpp kernel for grid(1) grid(2)  // fires
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma hdpp kernel for block(0)  // fires
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma hdpp kernel for grid(2  // fires
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma hdpp kernel for reduction(-: n)  // fires
  for (int i = 0; i < n; i++) a[i] = 0;
}
