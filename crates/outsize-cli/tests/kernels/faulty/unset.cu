//@ set_on_one_path --grid 1 --block 64 in:f32[64]=rand out:f32[64]
__global__ void set_on_one_path(const float *in, float *out)
{
    float y;
    if (in[threadIdx.x] > 0.5f) y = 1;
    out[threadIdx.x] = y;  //~ uninitialized-read
}

//@ never_set --grid 1 --block 8 in:f32[8]=rand out:f32[8]
//= local `bias`
__global__ void never_set(const float *in, float *out)
{
    float bias;
    out[threadIdx.x] = in[threadIdx.x] + bias;  //~ uninitialized-read
}

//@ running_maximum --grid 1 --block 8 in:i32[64]=rand out:i32[8]
__global__ void running_maximum(const int *in, int *out)
{
    int best;
    for (int k = 0; k < 8; ++k)
        if (in[8 * threadIdx.x + k] > best) best = in[8 * threadIdx.x + k];  //~ uninitialized-read
    out[threadIdx.x] = best;
}

//@ local_counts --grid 1 --block 8 in:u8[8]=rand out:i32[8]
//= local `counts[
__global__ void local_counts(const unsigned char *in, int *out)
{
    int counts[4];
    counts[in[threadIdx.x] % 4]++;  //~ uninitialized-read
    out[threadIdx.x] = counts[in[threadIdx.x] % 4];
}

//@ ragged_last_block --grid 2 --block 64 in:f32[100]=rand out:f32[2] i32=100
//= shared `part[36]`
__global__ void ragged_last_block(const float *in, float *sums, int n)
{
    __shared__ float part[64];
    int t = threadIdx.x, i = blockIdx.x * 64 + t;
    if (i < n) part[t] = in[i];
    __syncthreads();
    for (int gap = 32; gap > 0; gap /= 2) {
        if (t < gap) part[t] += part[t + gap];  //~ uninitialized-read
        __syncthreads();
    }
    if (t == 0) sums[blockIdx.x] = part[0];
}

//@ halo_not_loaded --grid 1 --block 32 in:f32[32]=rand out:f32[32]
__global__ void halo_not_loaded(const float *in, float *out)
{
    __shared__ float row[33];
    row[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = row[threadIdx.x + 1];  //~ uninitialized-read
}

//@ atomic_into_output --grid 2 --block 32 in:f32[64]=rand out:f32[1]
//= =zeros
__global__ void atomic_into_output(const float *in, float *total)
{
    atomicAdd(total, in[blockIdx.x * 32 + threadIdx.x]);  //~ uninitialized-read
}

//@ unset_index --grid 1 --block 8 in:f32[8]=rand out:f32[8]
//= decides an address
__global__ void unset_index(const float *in, float *out)
{
    __shared__ int order[8];
    out[threadIdx.x] = in[order[threadIdx.x]];  //~ uninitialized-read
}

//@ shuffle_from_exited --grid 1 --block 32 in:i32[20]=rand out:i32[1] i32=20
//= takes no part
__global__ void shuffle_from_exited(const int *in, int *total, int n)
{
    if (threadIdx.x >= n) return;
    int v = in[threadIdx.x];
    for (int gap = 16; gap > 0; gap /= 2)
        v += __shfl_down_sync(0xffffffff, v, gap);  //~ uninitialized-read
    if (threadIdx.x == 0) *total = v;
}

//@ rows_rounded_down --grid 4,3 --block 16,16 out:f32[50,70] i32=50 i32=70
//~ unwritten-output
//= --grid 5,4 --block 16,16, which covers them
__global__ void rows_rounded_down(float *out, int rows, int columns)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < columns && y < rows) out[y * columns + x] = 1;
}

//@ forgets_the_block --grid 4 --block 64 in:f32[256]=rand out:f32[256]
//~ unwritten-output
//= never reads that
__global__ void forgets_the_block(const float *in, float *out) { out[threadIdx.x] = in[threadIdx.x]; }

//@ four_each --grid 3 --block 64 out:i32[1000] i32=1000
//~ unwritten-output
//= --grid 4 --block 64, which covers them
__global__ void four_each(int *out, int n)
{
    for (int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x), k = 0; k < 4 && i + k < n; ++k) out[i + k] = k;
}

//@ skips_the_edges --grid 2 --block 64 out:f32[128] i32=128
//~ unwritten-output
//= `out[0]` and `out[127]`
__global__ void skips_the_edges(float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i > 0 && i < n - 1) out[i] = 0;
}

//@ half_of_each_pair --grid 1 --block 4 out:f32[8]
//~ unwritten-output
struct Pair { float first, second; };
__global__ void half_of_each_pair(Pair *out) { out[threadIdx.x].first = 1; }

//@ field_not_set --grid 1 --block 4 out:f32[8]
__global__ void field_not_set(Pair *out)
{
    Pair pair;
    pair.first = 1;
    out[threadIdx.x] = pair;  //~ uninitialized-read
}

//@ many_unset_copies --grid 300 --block 256 out:f32[76800]
__global__ void many_unset_copies(float *out)
{
    __shared__ float tile[256];
    int i = blockIdx.x * 256 + threadIdx.x;
    out[i] = tile[threadIdx.x];  //~ uninitialized-read
    if (i < 70000) out[i] = 0;
}
