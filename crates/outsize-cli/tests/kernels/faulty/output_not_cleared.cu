//@ mat_vec --grid 1 --block 64 in:f32[64,48]=rand in:f32[48]=rand out:f32[64] i32=48
// Matrix times vector, one thread per row.
extern "C" __global__ void mat_vec(const float *m, const float *x, float *y, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    for (int c = 0; c < cols; ++c)
        y[row] += m[row * cols + c] * x[c];  //~ uninitialized-read
}
// The kernel accumulates into an output buffer that nobody has initialised.
