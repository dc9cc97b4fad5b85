//@ smooth --grid 4 --block 128 in:f32[500]=rand out:f32[500] i32=500 i32=5
// Smoothing filter with clamped edges.
__constant__ float taps[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};

extern "C" __global__ void smooth(const float *in, float *out, int n, int width)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float acc = 0.0f;
    for (int k = 0; k < width; ++k)
        acc += taps[k] * in[min(max(i + k - width / 2, 0), n - 1)];
    out[i] = acc;
}
// The constant table has an initialiser and indices are clamped.
