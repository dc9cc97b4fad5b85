//@ left_neighbour --grid 2 --block 64 in:f32[128]=rand out:f32[128]
//= the index is negative
__global__ void left_neighbour(const float *u, float *du)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    du[i] = u[i] - u[i - 1];  //~ out-of-bounds
}

//@ unsigned_neighbour --grid 1 --block 64 in:f32[64]=rand out:f32[64]
__global__ void unsigned_neighbour(const float *u, float *du)
{
    unsigned i = threadIdx.x;
    du[i] = u[i] - u[i - 1];  //~ out-of-bounds
}

//@ shared_in_elements --grid 1 --block 64 --shared 64 in:f32[64]=rand out:f32[64]
//= --shared 256
__global__ void shared_in_elements(const float *in, float *out)
{
    extern __shared__ float row[];
    row[threadIdx.x] = in[threadIdx.x];  //~ out-of-bounds
    __syncthreads();
    out[threadIdx.x] = row[63 - threadIdx.x];
}

//@ into_next_local --grid 1 --block 4 out:i32[4] i32=5
//= local `first[4]`
__global__ void into_next_local(int *out, int n)
{
    int first[4], second[4] = {1, 2, 3, 4};
    for (int k = 0; k < n; ++k)
        first[k] = k;  //~ out-of-bounds
    out[threadIdx.x] = first[threadIdx.x] + second[threadIdx.x];
}

//@ past_the_table --grid 1 --block 8 out:f32[8]
//= `weights[5]`
__constant__ float weights[5] = {1, 4, 6, 4, 1};
__device__ float weight(int k) { return weights[k]; }  //~ out-of-bounds
__global__ void past_the_table(float *out) { out[threadIdx.x] = weight(threadIdx.x); }

//@ vector_tail --grid 1 --block 3 in:f32[10]=rand out:f32[3]
//= ends 8 bytes on
__global__ void vector_tail(const float *in, float *out)
{
    float4 v = ((const float4 *)in)[threadIdx.x];  //~ out-of-bounds
    out[threadIdx.x] = v.x + v.y + v.z + v.w;
}

//@ too_few_bins --grid 1 --block 256 in:u8[256]=arange inout:u32[255]=zeros
__global__ void too_few_bins(const unsigned char *bytes, unsigned *bins)
{
    atomicAdd(&bins[bytes[threadIdx.x]], 1);  //~ out-of-bounds
}

//@ small_hash_table --grid 4 --block 256 in:f32[1000]=rand out:f32[1024]
__global__ void small_hash_table(const float *table, float *out)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = table[i * 2654435761u >> 22];  //~ out-of-bounds
}

//@ through_null --grid 1 --block 1 out:i32[1]
//= null pointer
__device__ int *scratch;
__global__ void through_null(int *out)
{
    *out = scratch[3];  //~ out-of-bounds
}

//@ dangling --grid 1 --block 1 out:i32[1]
//= after its function has returned
__device__ void lend(int **to) { int own[2] = {1, 2}; *to = own; }
__global__ void dangling(int *out)
{
    int *lent;
    lend(&lent);
    *out = lent[1];  //~ out-of-bounds
}

//@ bottomless --grid 1 --block 1 out:i32[1]
//= overflows its stack
__device__ int triangle(int n) { return n == 0 ? 0 : n + triangle(n - 2); }  //~ out-of-bounds
__global__ void bottomless(int *out) { *out = triangle(7); }

//@ word_from_bytes --grid 1 --block 4 in:u8[32]=rand out:u32[4]
__global__ void word_from_bytes(const unsigned char *packets, unsigned *lengths)
{
    lengths[threadIdx.x] = *(const unsigned *)(packets + 6 * threadIdx.x);  //~ misaligned
}

//@ doubles_after_floats --grid 1 --block 3 --shared 36 out:f64[3]
__global__ void doubles_after_floats(double *out)
{
    extern __shared__ float pool[];
    double *wide = (double *)(pool + blockDim.x);
    wide[threadIdx.x] = 1;  //~ misaligned
    out[threadIdx.x] = 1;
}

//@ wraps_in_helper --grid 1 --block 32 out:f32[32] i32=70000 i32=50000 i64=3500000000
//= 70000 * 50000 = 3500000000
__device__ int flat(int row, int width, int column)
{
    return row * width + column;  //~ index-overflow
}
__global__ void wraps_in_helper(float *window, int row, int width, long long start)
{
    window[flat(row, width, threadIdx.x) - start] = 0;
}

//@ unsigned_wraps --grid 1 --block 32 out:u8[32] u32=3000000000 u64=6000000000
__global__ void unsigned_wraps(unsigned char *window, unsigned half, size_t start)
{
    size_t at = half + half + threadIdx.x;  //~ index-overflow
    window[at - start] = 0;
}

//@ narrowed --grid 1 --block 32 out:f32[32] i64=3000000000
__global__ void narrowed(float *window, long long start)
{
    int at = start + threadIdx.x;  //~ index-overflow
    window[at - start] = 0;
}

//@ midpoint --grid 1 --block 1 in:f32[8]=rand out:f32[1] i32=2000000000
__global__ void midpoint(const float *window, float *out, int low)
{
    int middle = (low + (low + 8)) / 2;  //~ index-overflow
    *out = window[(long long)middle - low];
}

//@ writes_its_input --grid 1 --block 8 in:f32[8]=rand
__global__ void writes_its_input(float *v)
{
    v[threadIdx.x] *= 2;  //~ argument-mismatch
}

//@ vector_store_askew --grid 1 --block 4 inout:f32[20]=zeros
__global__ void vector_store_askew(float *v)
{
    ((float4 *)(v + 1))[threadIdx.x] = make_float4(threadIdx.x, 1, 2, 3);  //~ misaligned
}

//@ askew_and_too_long --grid 1 --block 4 in:f32[16]=rand out:f32[4]
__global__ void askew_and_too_long(const float *in, float *out)
{
    float4 v = ((const float4 *)(in + 1))[threadIdx.x];  //~ misaligned
    out[threadIdx.x] = v.x + v.w;
}
