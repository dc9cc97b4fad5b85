//@ long_but_finite --grid 1 --block 1 --budget 100000000 out:i64[1] i32=1000000
//= "data":[499999500000]
__global__ void long_but_finite(long long *out, int n)
{
    long long sum = 0;
    for (int k = 0; k < n; ++k) sum += k;
    *out = sum;
}

//@ another_thread_counts --grid 1 --block 64 --budget 100000000 out:i32[64]
__global__ void another_thread_counts(int *out)
{
    __shared__ bool is_done;
    int rounds = 0;
    do {
        __syncthreads();
        if (++rounds, threadIdx.x == 63) is_done = rounds == 40000;
        __syncthreads();
    } while (!is_done);
    out[threadIdx.x] = rounds;
}

//@ seeks_a_zero --grid 1 --block 1 --budget 32000000 in:u8[200000]=ones out:i32[1]
//= "data":[199999]
__global__ void seeks_a_zero(const unsigned char *text, int *length)
{
    int k = 0;
    while (text[k] != 0 && k / 199999 == 0) ++k;
    *length = k;
}

//@ nested_counts --grid 1 --block 256 --budget 32000000 out:i32[256]
__global__ void nested_counts(int *out)
{
    int sum = 0;
    for (int i = 0; i < 100; ++i)
        for (int j = 0; j < 400; ++j) sum += i ^ j;
    out[threadIdx.x] = sum;
}

//@ waits_for_slow_warp --grid 1 --block 64 --budget 100000000 inout:i32[1]=zeros out:i32[1]
__global__ void waits_for_slow_warp(int *ready, int *out)
{
    if (threadIdx.x == 0) while (atomicAdd(ready, 0) == 0) {}
    if (threadIdx.x != 32) return;
    int sum = 0;
    for (int k = 0; k < 100000; ++k) sum ^= k * k;
    *out = sum;
    atomicExch(ready, 1);
}
