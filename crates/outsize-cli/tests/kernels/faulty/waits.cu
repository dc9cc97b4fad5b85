//@ barrier_in_ragged_loop --grid 1 --block 64 out:i32[64] i32=100
__global__ void barrier_in_ragged_loop(int *out, int n)
{
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        __syncthreads();  //~ barrier-divergence
    __syncthreads();  //~ barrier-divergence
    out[threadIdx.x] = 0;
}

//@ barrier_in_two_calls --grid 1 --block 64 out:i32[64]
__device__ void settle() { __syncthreads(); }  //~ barrier-divergence
__global__ void barrier_in_two_calls(int *out)
{
    if (threadIdx.x % 2)
        settle();
    else
        settle();
    out[threadIdx.x] = 0;
}

//@ full_mask_in_branch --grid 1 --block 32 out:i32[32]
//= mask
__global__ void full_mask_in_branch(int *out)
{
    int v = threadIdx.x;
    if (v < 16) v += __shfl_xor_sync(0xffffffff, v, 1);  //~ barrier-divergence
    __syncthreads();  //~ barrier-divergence
    out[threadIdx.x] = v;
}

//@ mask_leaves_out --grid 1 --block 32 out:i32[32]
//= 0x0000ffff
__global__ void mask_leaves_out(int *out)
{
    out[threadIdx.x] = __ballot_sync(0xffff, 1);  //~ barrier-divergence
}

//@ never_advances --grid 1 --block 32 --budget 100000000 out:i32[32] i32=10
//= compares 0 with 10
__global__ void never_advances(int *out, int n)
{
    int k = 0, sum = 0;
    while (k < n) sum += k;  //~ timeout
    out[threadIdx.x] = sum;
}

//@ steps_over_bound --grid 1 --block 1 --budget 100000000 out:i32[1] i32=7
__global__ void steps_over_bound(int *out, int n)
{
    unsigned k = 0;
    while (k != n) k += 2;  //~ timeout
    *out = k;
}

//@ never_unlocked --grid 1 --block 2 inout:i32[1]=zeros
//= releases the lock
__global__ void never_unlocked(int *lock)
{
    while (atomicCAS(lock, 0, 1) != 0) {}  //~ timeout
}

//@ barrier_for_too_many --grid 1 --block 32 out:i32[32]
//= counts more threads
__global__ void barrier_for_too_many(int *out)
{
    asm volatile("bar.sync 1, 64;");  //~ barrier-divergence
    out[threadIdx.x] = 0;
}
