void fill(int *a, int n) {
#pragma hdpp kernel for collapse(2)
  for (int j = 0; j < n; j++) {
    for (int i = 0; i < n; i++) a[i] = 0;
  }
#pragma hdpp kernel for collapse(2)  // fires
  for (int j = 0; j < n; j++) {
    for (int i = 0; i < n; i++) a[i] = 0;
    a[j] = 1;
  }
#pragma hdpp kernel for collapse(2)  // fires
  for (int i = 0; i < n; i++) a[i] = 0;
}
