//@ product_2d --grid 1 --block 512,1000 in:f32[1000,512]=rand in:f32[1000,512]=rand out:f32[1000,512] i32=512 i32=1000
//~ launch-limit
// Element-wise product of two width x height matrices.
extern "C" __global__ void product_2d(const float *a, const float *b, float *c, int width, int height)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height)
        c[y * width + x] = a[y * width + x] * b[y * width + x];
}
// One block of 512 x 1000 threads is over the limit of 1024 threads per block.
