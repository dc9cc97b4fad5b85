//@ dot --grid 4 --block 256 in:f32[1024]=ones in:f32[1024]=ones inout:f32[1]=zeros i32=1024
// Dot product of two vectors.
extern "C" __global__ void dot(const float *a, const float *b, float *result, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        *result += a[i] * b[i];  //~ race
}
// Every thread reads, adds to and stores one global word without an atomic.
