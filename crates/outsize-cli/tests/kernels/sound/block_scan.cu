//@ scan_runs --grid 2 --block 256 in:i32[512]=rand out:i32[512]
// Inclusive prefix sums of each run of 256 integers.
extern "C" __global__ void scan_runs(const int *in, int *out)
{
    __shared__ int buf[2][256];
    int t = threadIdx.x, i = blockIdx.x * 256 + t, from = 0;
    buf[0][t] = in[i];
    __syncthreads();
    for (int gap = 1; gap < 256; gap *= 2) {
        buf[1 - from][t] = buf[from][t] + (t >= gap ? buf[from][t - gap] : 0);
        from = 1 - from;
        __syncthreads();
    }
    out[i] = buf[from][t];
}
// Each step reads one buffer and writes the other, so one barrier per step is enough.
