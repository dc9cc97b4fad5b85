//@ ring_average --grid 2 --block 64 in:f32[128]=rand out:f32[128] i32=3
// Repeatedly averages each element with the next one in its ring of 32.
extern "C" __global__ void ring_average(const float *in, float *out, int rounds)
{
    __shared__ float ring[2][32];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float v = in[i];
    for (int r = 0; r < rounds; ++r) {
        ring[warp][lane] = v;
        __syncwarp();
        v = 0.5f * (v + ring[warp][(lane + 1) % 32]);
        __syncwarp();
    }
    out[i] = v;
}
// Lanes share data only within their warp and __syncwarp separates every read from every store.
