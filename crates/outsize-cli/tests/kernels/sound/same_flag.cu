//@ any_over --grid 4 --block 64 in:i32[256]=arange inout:i32[1]=zeros i32=10
// Sets a flag if any element is over the limit.
extern "C" __global__ void any_over(const int *in, int *flag, int limit)
{
    if (in[blockIdx.x * blockDim.x + threadIdx.x] > limit)
        *flag = 1;
}
// Many threads store the same value to a flag that no thread reads.
