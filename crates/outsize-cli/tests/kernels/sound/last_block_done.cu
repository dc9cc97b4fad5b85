//@ one_pass_sum --grid 8 --block 64 in:i32[512]=rand out:i32[8] inout:u32[1]=zeros out:i32[1]
// Sum of a vector in one launch: the block that finishes last adds the parts.
extern "C" __global__ void one_pass_sum(const int *in, volatile int *parts, unsigned *finished, int *total)
{
    __shared__ int sum;
    __shared__ bool last;
    int t = threadIdx.x;
    if (t == 0) sum = 0;
    __syncthreads();
    atomicAdd(&sum, in[blockIdx.x * blockDim.x + t]);
    __syncthreads();
    if (t == 0) {
        parts[blockIdx.x] = sum;
        __threadfence();
        last = atomicAdd(finished, 1u) == gridDim.x - 1;
        __threadfence();
        sum = 0;
    }
    __syncthreads();
    if (!last) return;
    if (t < gridDim.x) atomicAdd(&sum, parts[t]);
    __syncthreads();
    if (t == 0) *total = sum;
}
// Each partial sum is published by a fence and an atomic ticket before the last block reads it.
