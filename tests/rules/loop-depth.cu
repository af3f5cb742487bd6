void fill(int *a, int n) {
#pragma hdpp kernel for collapse(3 - 2)
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma hdpp kernel for collapse(0)  // fires
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma hdpp kernel for collapse(n)  // fires
  for (int i = 0; i < n; i++) a[i] = 0;
}
