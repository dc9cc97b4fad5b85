//@ differences --grid 3 --block 128 in:f32[300]=rand out:f32[300] i32=300
// Difference from the previous element, restarting at each block.
extern "C" __global__ void differences(const float *in, float *out, int n)
{
    __shared__ float seen[128];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    if (i >= n) return;
    seen[t] = in[i];
    __syncthreads();
    out[i] = t == 0 ? seen[0] : seen[t] - seen[t - 1];
}
// Spare threads exit before any barrier, exited threads are not waited for, and nobody reads their
// slots.
