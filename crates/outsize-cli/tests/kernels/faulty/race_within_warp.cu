//@ warp_sum --grid 1 --block 32 in:i32[32]=arange out:i32[1]
// Sum of 32 integers by one warp.
extern "C" __global__ void warp_sum(const int *in, int *out)
{
    __shared__ volatile int part[32];
    int lane = threadIdx.x;
    part[lane] = in[lane];
    __syncwarp();
    for (int gap = 16; gap > 0; gap /= 2)
        if (lane < gap)
            part[lane] += part[lane + gap];  //~ race
    if (lane == 0) *out = part[0];
}
// Lanes read what other lanes stored in the step before with no __syncwarp, which relies on lock-
// step execution that compute 7.0 and later do not promise.
