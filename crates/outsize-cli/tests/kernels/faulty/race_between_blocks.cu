//@ shift_left --grid 4 --block 64 inout:f32[256]=arange i32=256
// Shifts a vector left by one place, in place.
extern "C" __global__ void shift_left(float *v, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float next = 0.0f;
    if (i + 1 < n)
        next = v[i + 1];  //~ race
    __syncthreads();
    v[i] = next;  //~ race
}
// The barrier orders one block only, so this store races with the neighbouring block's read on
// line 7.
