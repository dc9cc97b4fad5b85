//@ weighted_total --grid 1 --block 32 in:f32[300]=rand inout:f32[32]=zeros i32=300
// Each thread adds up all n samples, weighted by its own number.
extern "C" __global__ void weighted_total(const float *samples, float *total, int n)
{
    int t = threadIdx.x;
    for (unsigned char k = 0; k < n; ++k)  //~ timeout
        total[t] += t * samples[k];  //~ timeout
}
// The 8-bit counter of the loop on lines 5 and 6 wraps at 256 and never reaches 300.
