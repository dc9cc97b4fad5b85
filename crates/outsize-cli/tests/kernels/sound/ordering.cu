//@ lock_for_each_thread --grid 3 --block 64 inout:i32[1]=zeros inout:i32[1]=zeros
//= "data":[192]
__global__ void lock_for_each_thread(int *lock, int *count)
{
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    *count += 1;
    __threadfence();
    atomicExch(lock, 0);
}

//@ waits_for_later_block --grid 6 --block 32 inout:u32[1]=zeros out:i32[192] out:i32[192]
//= "data":[191,190,
__global__ void waits_for_later_block(unsigned *arrived, int *scratch, int *out)
{
    int i = blockIdx.x * 32 + threadIdx.x;
    scratch[i] = i;
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        atomicAdd(arrived, 1);
        while (*(volatile unsigned *)arrived < gridDim.x) {}
        __threadfence();
    }
    __syncthreads();
    out[i] = scratch[191 - i];
}

//@ chained_blocks --grid 50 --block 1 inout:i32[50]=zeros out:i32[50] out:i32[50]
//= 1176,1225]
__global__ void chained_blocks(volatile int *ready, int *own, int *sums)
{
    int b = blockIdx.x, sum = own[b] = b;
    if (b > 0) while (!ready[b - 1]) {}
    __threadfence();
    for (int k = 0; k < b; ++k) sum += own[k];
    sums[b] = sum;
    __threadfence();
    ready[b] = 1;
}

//@ all_fence_one_signals --grid 4 --block 32 out:i32[128] inout:u32[1]=zeros inout:i32[1]=zeros
//= "data":[8128]
__global__ void all_fence_one_signals(int *parts, unsigned *done, int *total)
{
    __shared__ bool is_last;
    parts[blockIdx.x * 32 + threadIdx.x] = blockIdx.x * 32 + threadIdx.x;
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) {
        is_last = atomicInc(done, gridDim.x) == gridDim.x - 1;
        __threadfence();
    }
    __syncthreads();
    if (is_last)
        for (int k = threadIdx.x; k < 128; k += 32) atomicAdd(total, parts[k]);
}

//@ all_store_one_value --grid 2 --block 96 out:i32[192] i32=7
__global__ void all_store_one_value(int *out, int n)
{
    __shared__ int limit;
    limit = n;
    out[blockIdx.x * 96 + threadIdx.x] = limit;
}

//@ neighbouring_bytes --grid 3 --block 33 out:u8[99]
__global__ void neighbouring_bytes(unsigned char *out) { out[blockIdx.x * 33 + threadIdx.x] = threadIdx.x; }

//@ half_warps --grid 1 --block 32 out:i32[32]
//= "data":[15,14,
__global__ void half_warps(int *out)
{
    __shared__ int slot[32];
    slot[threadIdx.x] = threadIdx.x;
    if (threadIdx.x < 16) __syncwarp(0xffff); else __syncwarp(0xffff0000);
    out[threadIdx.x] = slot[threadIdx.x ^ 15];
}

//@ syncwarp_on_both_paths --grid 1 --block 32 out:i32[32]
__global__ void syncwarp_on_both_paths(int *out)
{
    __shared__ int slot[32];
    if (threadIdx.x % 2) { slot[threadIdx.x] = 1; __syncwarp(); } else { slot[threadIdx.x] = 2; __syncwarp(); }
    out[threadIdx.x] = slot[threadIdx.x ^ 1];
}

//@ producer_and_consumer --grid 1 --block 64 out:i32[32]
//= "data":[6,10,14,
__global__ void producer_and_consumer(int *out)
{
    __shared__ int slot[32];
    int lane = threadIdx.x % 32, sum = 0;
    for (int round = 0; round < 4; ++round) {
        if (threadIdx.x < 32) {
            slot[lane] = lane + round;
            asm volatile("bar.arrive 1, 64;" ::: "memory");
            asm volatile("bar.sync 2, 64;" ::: "memory");
        } else {
            asm volatile("bar.sync 1, 64;" ::: "memory");
            sum += slot[lane];
            asm volatile("bar.arrive 2, 64;" ::: "memory");
        }
    }
    if (threadIdx.x >= 32) out[lane] = sum;
}

//@ add_by_swapping --grid 2 --block 64 inout:f64[1]=zeros
//= "data":[64.0]
__device__ void add(double *to, double x)
{
    unsigned long long *word = (unsigned long long *)to, old = *word, assumed;
    do {
        assumed = old;
        old = atomicCAS(word, assumed, __double_as_longlong(x + __longlong_as_double(assumed)));
    } while (assumed != old);
}
__global__ void add_by_swapping(double *total) { add(total, 0.5); }
