// about: CUB's block, warp and device algorithms
// expect: builds
// flags: -std=c++17
#include <cub/cub.cuh>
template <int Threads, int Items> __global__ void __launch_bounds__(Threads) kernel(int *keys, float *sums) {
  using Load = cub::BlockLoad<int, Threads, Items, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Sort = cub::BlockRadixSort<int, Threads, Items>;
  using Scan = cub::BlockScan<int, Threads>;
  using Sum = cub::WarpReduce<float>;
  __shared__ union { typename Load::TempStorage load; typename Sort::TempStorage sort; typename Scan::TempStorage scan; typename Sum::TempStorage sum; } shared;
  int own[Items];
  Load(shared.load).Load(keys, own);
  Sort(shared.sort).Sort(own);
  Scan(shared.scan).ExclusiveSum(own, own);
  cub::StoreDirectStriped<Threads>(threadIdx.x, keys, own);
  sums[threadIdx.x] = Sum(shared.sum).Sum(own[0]);
}
void run(int *keys, float *sums, void *scratch, size_t size, int n) {
  kernel<128, 4><<<1, 128>>>(keys, sums);
  cub::DeviceReduce::Sum(scratch, size, sums, sums + n, n);
  cub::DeviceScan::InclusiveSum(scratch, size, keys, keys + n, n);
  cub::DeviceRadixSort::SortKeys(scratch, size, keys, keys + n, n);
}
