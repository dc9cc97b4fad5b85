//@ amplify --grid 1 --block 128 inout:f32[128]=rand f64=2.5 i32=128
//~ argument-mismatch
// Multiplies a vector by a gain.
extern "C" __global__ void amplify(float *v, float gain, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) v[i] *= gain;
}
// An 8-byte double is passed for the 4-byte float parameter gain.
