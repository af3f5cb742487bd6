// run: targets FILE --managed --offload-openmp
int unseen(int);
struct Shape { virtual int sides() const; };
void fill(int *values, const Shape &shape, int last) {
#pragma omp parallel for schedule(static)
  for (int i = 0; i < 8; i++) values[i] = i;
#pragma omp parallel for
  for (int i = 0; i < 8; i++) values[i] = unseen(i);
#pragma omp parallel for
  for (int i = 0; i < 8; i++) values[i] = shape.sides();
#pragma omp parallel for lastprivate(last)
  for (int i = 0; i < 8; i++) last = i;
#pragma omp parallel for
  for (int i = 0; i < 8; i++) {
#pragma omp task
    values[i]++;
  }
}
