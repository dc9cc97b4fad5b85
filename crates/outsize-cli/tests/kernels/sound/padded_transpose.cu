//@ transpose --grid 3,2 --block 32,8 in:f32[50,70]=rand out:f32[70,50] i32=50 i32=70
// Transpose through a padded 32 x 32 tile, with 32 x 8 threads.
extern "C" __global__ void transpose(const float *in, float *out, int rows, int cols)
{
    __shared__ float tile[32][33];
    int x = threadIdx.x, c0 = blockIdx.x * 32, r0 = blockIdx.y * 32;
    for (int y = threadIdx.y; y < 32; y += 8)
        if (r0 + y < rows && c0 + x < cols) tile[y][x] = in[(r0 + y) * cols + c0 + x];
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += 8)
        if (c0 + y < cols && r0 + x < rows) out[(c0 + y) * rows + r0 + x] = tile[x][y];
}
// The padding column and the unused parts of edge tiles are never written but never read either.
