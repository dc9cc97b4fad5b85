//@ pass_keys --grid 1 --block 128 in:i32[128]=arange out:i32[128] i32=64
// Doubles the small keys, then hands every key to the next thread.
extern "C" __global__ void pass_keys(const int *keys, int *out, int limit)
{
    __shared__ int slot[128];
    int t = threadIdx.x;
    int key = keys[t];
    slot[t] = key;
    if (key < limit) {
        __syncthreads();  //~ barrier-divergence
        slot[t] = 2 * key;
    }
    __syncthreads();  //~ barrier-divergence
    out[t] = slot[(t + 1) % 128];
}
// Threads whose key is under the limit wait at this barrier while the others wait at the one on
// line 12.
