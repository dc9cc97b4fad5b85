//@ shuffle_sum --grid 4 --block 256 in:i32[1000]=rand inout:i32[1]=zeros i32=1000
// Sum of a vector: shuffles within a warp, one atomic per warp.
extern "C" __global__ void shuffle_sum(const int *in, int *total, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int v = i < n ? in[i] : 0;
    for (int gap = 16; gap > 0; gap /= 2)
        v += __shfl_down_sync(0xffffffffu, v, gap);
    if (threadIdx.x % 32 == 0) atomicAdd(total, v);
}
// All lanes take part in every shuffle and the warps meet in an atomic.
