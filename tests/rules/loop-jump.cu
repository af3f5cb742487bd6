void fill(int *a, int n) {
#pragma hdpp kernel for
  for (int i = 0; i < n; i++) {
    while (true) break;
    if (a[i] == 0) continue;
    if (a[i] == 1) goto inside;
    if (a[i] == 2) break;  // fires
    if (a[i] == 3) goto outside;  // fires
    switch (a[i]) case 4: return;  // fires
  inside:
    a[i] = [] { return 1; }();
  }
outside:;
}
