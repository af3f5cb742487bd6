void fill(int *a, int n) {
#pragma hdpp kernel for
  for (int j = 0; j < n; j++)
    for (int i = j; i < n; i++) a[j] += i;
#pragma hdpp kernel for collapse(2)
  for (int j = 0; j < n; j++)
    for (int i = j; i < n; i++) a[j * n + i] = 0;  // fires
}
