//@ mirror_weight --grid 2 --block 128 in:f32[256]=rand in:f32[256]=rand out:f32[256]
// Multiplies each value by the weight at the mirrored place in its block.
extern "C" __global__ void mirror_weight(const float *v, const float *w, float *out)
{
    __shared__ float values[64];
    __shared__ float weights[128];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    values[t] = v[i];  //~ out-of-bounds
    weights[t] = w[i];
    __syncthreads();
    out[i] = values[t] * weights[blockDim.x - 1 - t];
}
// Threads 64 to 127 store past the 64-element shared array, at addresses a neighbouring shared
// array can occupy.
