#include <cooperative_groups.h>

//@ groups --grid 1 --block 64 out:i32[4]
//= "data":[120,376,632,888]
__global__ void groups(int *sums)
{
    auto block = cooperative_groups::this_thread_block();
    auto tile = cooperative_groups::tiled_partition<16>(block);
    int v = block.thread_rank();
    block.sync();
    for (int gap = 8; gap > 0; gap /= 2) v += tile.shfl_down(v, gap);
    if (tile.thread_rank() == 0) sums[tile.meta_group_rank()] = v;
}
