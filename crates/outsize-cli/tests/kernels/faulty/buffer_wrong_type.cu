//@ square --grid 1 --block 128 in:f64[128]=rand out:f32[128] i32=128
//~ argument-mismatch
// Squares a vector.
extern "C" __global__ void square(const float *in, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = in[i] * in[i];
}
// A buffer of doubles is passed for const float *, and every access still falls inside it.
