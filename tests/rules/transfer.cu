// flags: --transfer
__device__ int first, second;
void copy(int &out) {
  out = first * first;
  first = first + second;
  out = first + second;  // fires
  int &kept = first;  // fires
}
