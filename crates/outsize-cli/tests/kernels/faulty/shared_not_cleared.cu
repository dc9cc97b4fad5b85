//@ count_bytes --grid 4 --block 256 in:u8[1024]=rand inout:u32[256]=zeros
// Byte histogram with one set of bins per block.
extern "C" __global__ void count_bytes(const unsigned char *bytes, unsigned *counts)
{
    __shared__ unsigned bins[256];
    int t = threadIdx.x;
    atomicAdd(&bins[bytes[blockIdx.x * 256 + t]], 1u);  //~ uninitialized-read
    __syncthreads();
    atomicAdd(&counts[t], bins[t]);
}
// The shared bins are added to without ever being set to zero.
