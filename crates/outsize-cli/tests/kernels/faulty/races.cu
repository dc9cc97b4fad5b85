//@ clear_then_add --grid 1 --block 64 out:i32[1]
__global__ void clear_then_add(int *out)
{
    __shared__ int sum;
    if (threadIdx.x == 0) sum = 0;  //~ race
    atomicAdd(&sum, 1);  //~ race
    __syncthreads();
    if (threadIdx.x == 0) *out = sum;
}

//@ cleared_by_first_block --grid 4 --block 32 out:i32[1]
//= no barrier orders two blocks
__global__ void cleared_by_first_block(int *total)
{
    if (blockIdx.x == 0 && threadIdx.x == 0) *total = 0;  //~ race
    __syncthreads();
    atomicAdd(total, 1);  //~ race
}

//@ read_too_soon --grid 1 --block 64 out:i32[1]
__global__ void read_too_soon(int *out)
{
    __shared__ int count;
    if (threadIdx.x == 63) count = 0;
    __syncthreads();
    atomicAdd(&count, 1);  //~ race
    if (threadIdx.x == 63) *out = count;  //~ race
}

//@ plain_histogram --grid 1 --block 256 in:u8[256]=rand inout:u32[16]=zeros
//= atomic
__global__ void plain_histogram(const unsigned char *bytes, unsigned *bins)
{
    bins[bytes[threadIdx.x] % 16]++;  //~ race
}

//@ scan_in_place --grid 1 --block 128 inout:i32[128]=ones
__global__ void scan_in_place(int *v)
{
    int t = threadIdx.x;
    for (int gap = 1; gap < 128; gap *= 2) {
        if (t >= gap) v[t] += v[t - gap];  //~ race
        __syncthreads();
    }
}

//@ last_one_wins --grid 2 --block 1 in:i32[2]=arange out:i32[1]
//= another value
__global__ void last_one_wins(const int *in, int *out)
{
    *out = in[blockIdx.x];  //~ race
}

//@ syncwarp_across_warps --grid 1 --block 64 out:i32[64]
__global__ void syncwarp_across_warps(int *out)
{
    __shared__ int slot[64];
    slot[threadIdx.x] = threadIdx.x;  //~ race
    __syncwarp();
    out[threadIdx.x] = slot[threadIdx.x ^ 32];  //~ race
}

//@ halves_sync_apart --grid 1 --block 32 out:i32[32]
__global__ void halves_sync_apart(int *out)
{
    __shared__ int slot[32];
    slot[threadIdx.x] = threadIdx.x;  //~ race
    __syncwarp(threadIdx.x < 16 ? 0xffff : 0xffff0000);
    out[threadIdx.x] = slot[threadIdx.x ^ 16];  //~ race
}

//@ shuffle_is_no_barrier --grid 1 --block 32 out:i32[32]
__global__ void shuffle_is_no_barrier(int *out)
{
    __shared__ int slot[32];
    slot[threadIdx.x] = threadIdx.x;  //~ race
    int other = __shfl_xor_sync(0xffffffff, threadIdx.x, 1);
    out[threadIdx.x] = slot[other];  //~ race
}

//@ reused_with_equal_data --grid 1 --block 64 in:f32[128]=ones out:f32[64]
__global__ void reused_with_equal_data(const float *in, float *out)
{
    __shared__ float tile[64];
    float sum = 0;
    for (int base = 0; base < 128; base += 64) {
        tile[threadIdx.x] = in[base + threadIdx.x];  //~ race
        __syncthreads();
        sum += tile[63 - threadIdx.x];  //~ race
    }
    out[threadIdx.x] = sum;
}

//@ word_over_bytes --grid 1 --block 4 inout:u8[16]=zeros out:u32[4]
__global__ void word_over_bytes(unsigned char *bytes, unsigned *out)
{
    out[threadIdx.x] = ((unsigned *)bytes)[threadIdx.x];  //~ race
    bytes[(4 * threadIdx.x + 7) % 16] = 1;  //~ race
}

//@ ticket_without_fence --grid 4 --block 1 out:i32[4] inout:u32[1]=zeros out:i32[1]
__global__ void ticket_without_fence(volatile int *parts, unsigned *done, int *total)
{
    parts[blockIdx.x] = blockIdx.x;  //~ race
    if (atomicAdd(done, 1) != 3) return;
    __threadfence();
    *total = parts[0] + parts[1] + parts[2] + parts[3];  //~ race
}

//@ fence_of_one_block --grid 2 --block 1 out:i32[2] inout:u32[1]=zeros out:i32[1]
__global__ void fence_of_one_block(int *parts, unsigned *done, int *total)
{
    parts[blockIdx.x] = blockIdx.x;  //~ race
    __threadfence_block();
    if (atomicAdd(done, 1) != 1) return;
    __threadfence();
    *total = parts[0] + parts[1];  //~ race
}

//@ write_after_fence --grid 2 --block 1 out:i32[2] inout:u32[1]=zeros out:i32[1]
__global__ void write_after_fence(int *parts, unsigned *done, int *total)
{
    __threadfence();
    parts[blockIdx.x] = blockIdx.x;  //~ race
    if (atomicAdd(done, 1) != 1) return;
    __threadfence();
    *total = parts[0] + parts[1];  //~ race
}

//@ lock_without_fences --grid 2 --block 32 inout:i32[1]=zeros inout:i32[1]=zeros
__global__ void lock_without_fences(int *lock, int *count)
{
    while (atomicCAS(lock, 0, 1)) {}
    *count += 1;  //~ race
    atomicExch(lock, 0);
}

//@ read_beside_swaps --grid 1 --block 64 inout:i32[1]=zeros out:i32[64]
__global__ void read_beside_swaps(int *owner, int *seen)
{
    atomicCAS(owner, 0, threadIdx.x + 1);  //~ race
    seen[threadIdx.x] = *owner;  //~ race
}

//@ atomic_of_one_block --grid 2 --block 1 inout:i32[1]=zeros
//= _block
__global__ void atomic_of_one_block(int *total)
{
    atomicAdd_block(total, 1);  //~ race
}

//@ flag_read_by_others --grid 1 --block 64 in:i32[64]=arange inout:i32[1]=zeros out:i32[64]
__global__ void flag_read_by_others(const int *in, int *flag, int *out)
{
    if (in[threadIdx.x] < 8) *flag = 1;  //~ race
    out[threadIdx.x] = *flag;  //~ race
}

//@ raced_index --grid 1 --block 64 in:f32[64]=rand out:f32[64]
__global__ void raced_index(const float *in, float *out)
{
    __shared__ int base;
    if (threadIdx.x == 0) base = 1000;
    __syncthreads();
    if (threadIdx.x == 63) base = 0;  //~ race
    int from = base;  //~ race
    out[threadIdx.x] = in[from + threadIdx.x];
}

//@ raced_branch --grid 1 --block 64 out:i32[64]
__global__ void raced_branch(int *out)
{
    __shared__ int again;
    if (threadIdx.x == 0) again = 1;
    __syncthreads();
    if (threadIdx.x == 63) again = 0;  //~ race
    if (again) __syncthreads();  //~ race
    __syncthreads();
    out[threadIdx.x] = 0;
}

//@ exited_lanes_do_not_sync --grid 1 --block 32 out:i32[16]
__global__ void exited_lanes_do_not_sync(int *out)
{
    __shared__ int slot[32];
    slot[threadIdx.x] = threadIdx.x;  //~ race
    if (threadIdx.x >= 16) return;
    __syncwarp(0xffff);
    out[threadIdx.x] = slot[threadIdx.x + 16];  //~ race
}

//@ atomics_after_old_reads --grid 1 --block 64 inout:i32[64]=zeros
__global__ void atomics_after_old_reads(int *out)
{
    __shared__ int count;
    if (threadIdx.x == 0) count = 0;
    __syncthreads();
    out[threadIdx.x] = count;
    __syncthreads();
    atomicAdd(&count, 1);  //~ race
    if (threadIdx.x == 63) out[63] = count;  //~ race
}

//@ read_before_equal_stores --grid 2 --block 1 inout:i32[1]=zeros out:i32[1]
__global__ void read_before_equal_stores(int *flag, int *out)
{
    if (blockIdx.x == 0) *out = *flag;  //~ race
    *flag = 1;  //~ race
}

//@ only_one_fences --grid 2 --block 64 out:i32[128] inout:u32[1]=zeros out:i32[1]
__global__ void only_one_fences(int *parts, unsigned *done, int *out)
{
    parts[blockIdx.x * 64 + threadIdx.x] = threadIdx.x;  //~ race
    if (threadIdx.x == 0) __threadfence();
    __syncthreads();
    if (threadIdx.x != 0 || atomicAdd(done, 1) != 1) return;
    __threadfence();
    *out = parts[63];  //~ race
}
