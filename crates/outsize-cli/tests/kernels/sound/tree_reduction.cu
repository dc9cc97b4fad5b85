//@ block_sums --grid 8 --block 128 --shared 512 in:f32[1000]=rand out:f32[8] i32=1000
// One partial sum per block; needs blockDim.x floats of dynamic shared memory.
extern "C" __global__ void block_sums(const float *in, float *sums, int n)
{
    extern __shared__ float part[];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    part[t] = i < n ? in[i] : 0.0f;
    __syncthreads();
    for (int gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (t < gap) part[t] += part[t + gap];
        __syncthreads();
    }
    if (t == 0) sums[blockIdx.x] = part[0];
}
// Every halving step ends in a barrier and the dynamic shared memory is exactly large enough.
