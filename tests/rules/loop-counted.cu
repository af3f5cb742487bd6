struct Chain { struct Link { int &operator*(); void operator++(); bool operator!=(Link); } begin(), end(); };
void fill(int *a, int n, Chain chain) {
#pragma hdpp kernel for
  for (int i = n; 0 < i; i = i - 2) a[i] = 0;
#pragma hdpp kernel for  // fires
  do a[0] = 0; while (false);
#pragma hdpp kernel for
  for (int i = 0; i < n; i--) a[i] = 0;  // fires
#pragma hdpp kernel for
  for (int i = 0; i < n - i; i++) a[i] = 0;  // fires
#pragma hdpp kernel for
  for (float x = 0; x < n; x++) a[0] = 0;  // fires
#pragma hdpp kernel for
  for (int i = 0; i < 2.5; i++) a[i] = 0;  // fires
#pragma hdpp kernel for
  for (int i = 0; i < n && a[i]; i++) a[i] = 0;  // fires
#pragma hdpp kernel for
  for (int &value : chain) value = 0;  // fires
}
