//@ head_sum --grid 1 --block 32 in:f32[32,6]=rand out:f32[32] i32=6
// Sum of the first four columns of each row.
extern "C" __global__ void head_sum(const float *m, float *out, int cols)
{
    int row = threadIdx.x;
    float4 v = *reinterpret_cast<const float4 *>(m + row * cols);  //~ misaligned
    out[row] = v.x + v.y + v.z + v.w;
}
// Rows are 24 bytes apart, so the 16-byte load of every odd row is only 8-byte aligned.
