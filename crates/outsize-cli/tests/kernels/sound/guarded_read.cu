//@ copy_relative --grid 2 --block 64 in:f32[128]=rand out:f32[128] i32=0
// Copies a vector, optionally subtracting the first element of each block.
extern "C" __global__ void copy_relative(const float *in, float *out, int relative)
{
    __shared__ float first;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (relative && threadIdx.x == 0) first = in[i];
    __syncthreads();
    out[i] = in[i] - (relative ? first : 0.0f);
}
// The shared offset is read only when it was written, although the optimiser loads it
// unconditionally and discards it with a select.
