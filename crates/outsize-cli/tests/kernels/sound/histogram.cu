//@ histogram --grid 4 --block 128 in:u8[5000]=rand inout:u32[256]=zeros i32=5000
// Byte histogram with one set of bins per block.
extern "C" __global__ void histogram(const unsigned char *bytes, unsigned *counts, int n)
{
    __shared__ unsigned bins[256];
    for (int b = threadIdx.x; b < 256; b += blockDim.x) bins[b] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&bins[bytes[i]], 1u);
    __syncthreads();
    for (int b = threadIdx.x; b < 256; b += blockDim.x)
        if (bins[b] != 0) atomicAdd(&counts[b], bins[b]);
}
// Bins are cleared, filled with atomics and merged with atomics, with barriers between.
