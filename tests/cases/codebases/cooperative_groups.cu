// about: the toolkit's cooperative groups: tiles, reductions, scans and asynchronous copies
// expect: builds
// flags: -std=c++17
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;
__global__ void kernel(const int *in, int *out, float *sums) {
  __shared__ int staged[128];
  cg::thread_block block = cg::this_thread_block();
  cg::memcpy_async(block, staged, in, sizeof staged);
  cg::wait(block);
  cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  auto quad = cg::tiled_partition<4>(warp);
  auto wide = cg::tiled_partition<64>(block);
  int value = staged[block.thread_rank()];
  value += cg::reduce(warp, value, cg::plus<int>()) + cg::inclusive_scan(quad, value) + cg::exclusive_scan(warp, value);
  value += warp.shfl_down(value, 1) + warp.ballot(value > 0) + cg::reduce(wide, value, cg::greater<int>());
  cg::coalesced_group active = cg::coalesced_threads();
  auto same = cg::labeled_partition(active, value & 3);
  sums[same.thread_rank()] = cg::reduce(same, float(value), [](float a, float b) { return a * b; });
  cg::thread_group any = quad;
  any.sync();
  cg::grid_group grid = cg::this_grid();
  grid.sync();
  out[grid.thread_rank()] = value + cg::binary_partition(warp, value > 3).size();
}
