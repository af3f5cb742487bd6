// about: Kokkos's views, reducers and atomics, on its CUDA back end
// expect: builds
// flags: -std=c++17 --extended-lambda
#include <Kokkos_Core.hpp>
#include <Kokkos_Random.hpp>
double run(int n) {
  Kokkos::View<double **> grid("grid", n, n);
  Kokkos::View<Kokkos::complex<double> *[3], Kokkos::LayoutRight> waves("waves", n);
  Kokkos::Random_XorShift64_Pool<> pool(7);
  Kokkos::parallel_for(Kokkos::MDRangePolicy<Kokkos::Rank<2>>({0, 0}, {n, n}), KOKKOS_LAMBDA(int i, int j) {
    auto random = pool.get_state();
    auto row = Kokkos::subview(grid, i, Kokkos::ALL);
    Kokkos::atomic_add(&row(j), random.drand());
    waves(i, j % 3) *= Kokkos::complex<double>(row(0), 1);
    pool.free_state(random);
  });
  double most = 0;
  Kokkos::parallel_reduce(n, KOKKOS_LAMBDA(int i, double &own) { own = grid(i, i) > own ? grid(i, i) : own; }, Kokkos::Max<double>(most));
  auto mirror = Kokkos::create_mirror_view(grid);
  Kokkos::deep_copy(mirror, grid);
  return most + mirror(0, 0);
}
