//@ row_sums --grid 1 --block 64 in:f32[64,48]=rand out:f32[64] i32=48
// Sum of each row.
extern "C" __global__ void row_sums(const float *m, float *sums, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum;
    for (int c = 0; c < cols; ++c)
        sum += m[row * cols + c];  //~ uninitialized-read
    sums[row] = sum;
}
// sum has no starting value; it lives in a register, so the PTX reads a register that was never
// written.
