//@ reverse_runs --grid 2 --block 128 in:f32[256]=rand out:f32[256]
// Reverses each run of 128 elements.
extern "C" __global__ void reverse_runs(const float *in, float *out)
{
    __shared__ float run[128];
    int t = threadIdx.x, base = blockIdx.x * 128;
    run[t] = in[base + t];  //~ race
    out[base + t] = run[127 - t];  //~ race
}
// No barrier separates this read from another thread's store on line 6.
