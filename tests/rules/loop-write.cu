void fill(int *a, int n) {
  int local[4], sum = 0, last;
#pragma hdpp kernel for reduction(+: sum)
  for (int i = 0; i < 4; i++) {
    a[i] = local[i] = n, sum += i;
    last = i;  // fires
    i += 2;  // fires
  }
}
