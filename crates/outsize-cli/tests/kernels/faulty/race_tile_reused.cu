//@ total_distance --grid 2 --block 64 in:f32[256]=rand out:f32[128] i32=256
// For each of the first points, the summed distance to all n points.
extern "C" __global__ void total_distance(const float *pos, float *out, int n)
{
    __shared__ float tile[64];
    int t = threadIdx.x, i = blockIdx.x * 64 + t;
    float mine = pos[i], sum = 0.0f;
    for (int base = 0; base < n; base += 64) {
        tile[t] = pos[base + t];  //~ race
        __syncthreads();
        for (int k = 0; k < 64; ++k)
            sum += fabsf(tile[k] - mine);  //~ race
    }
    out[i] = sum;
}
// The next round's store can overtake slower threads still reading the tile on line 11, as the
// loop has only one barrier.
