// about: Kokkos's teams, scratch memory and scans
// expect: builds
// flags: -std=c++17 --extended-lambda
#include <Kokkos_Core.hpp>
using Policy = Kokkos::TeamPolicy<>;
struct Rows {
  Kokkos::View<float **> cells;
  KOKKOS_FUNCTION void operator()(const Policy::member_type &team, float &total) const {
    Kokkos::View<float *, Kokkos::DefaultExecutionSpace::scratch_memory_space, Kokkos::MemoryUnmanaged> staged(team.team_scratch(0), 32);
    float sum = 0;
    Kokkos::parallel_reduce(Kokkos::TeamThreadRange(team, 32), [&](int j, float &own) { own += staged(j) = cells(team.league_rank(), j); }, sum);
    Kokkos::single(Kokkos::PerTeam(team), [&] { total += sum; });
  }
};
float run(int n) {
  Rows rows{Kokkos::View<float **>("cells", n, 32)};
  float total = 0;
  Kokkos::parallel_reduce(Policy(n, Kokkos::AUTO).set_scratch_size(0, Kokkos::PerTeam(256)), rows, total);
  Kokkos::parallel_scan(n, KOKKOS_LAMBDA(int i, float &running, bool last) { if (last) rows.cells(i, 0) = running; running += 1; });
  return total;
}
