//@ scale_rows --grid 1,70000 --block 4 inout:f32[70000,4]=ones f32=2.5
//~ launch-limit
// Scales a tall matrix, one block per row.
extern "C" __global__ void scale_rows(float *m, float factor)
{
    m[blockIdx.y * blockDim.x + threadIdx.x] *= factor;
}
// gridDim.y is 70000 and the limit is 65535.
