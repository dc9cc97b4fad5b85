//@ padded_structs --grid 1 --block 8 out:u32[32]
//% inf
struct Record { char tag; double value; };
__global__ void padded_structs(Record *out)
{
    __shared__ Record staged[8];
    Record record;
    record.tag = 'a';
    record.value = threadIdx.x;
    memcpy(&staged[threadIdx.x], &record, sizeof record);
    __syncthreads();
    out[threadIdx.x] = staged[7 - threadIdx.x];
}

//@ bit_fields --grid 1 --block 8 out:i32[8]
//= "data":[5,6,7,8,9,10,11,12]
struct Flags { unsigned low : 3, high : 4; };
__global__ void bit_fields(int *out)
{
    Flags flags;
    flags.low = threadIdx.x;
    flags.high = 5;
    out[threadIdx.x] = flags.low + flags.high;
}

//@ half_a_warp --grid 1 --block 16 in:i32[16]=arange out:i32[1]
//= "data":[120]
__global__ void half_a_warp(const int *in, int *total)
{
    int v = in[threadIdx.x];
    for (int gap = 8; gap > 0; gap /= 2) v += __shfl_down_sync(0xffff, v, gap);
    if (threadIdx.x == 0) *total = v;
}

//@ spare_rows_unused --grid 1 --block 8 in:f32[5]=ones out:f32[5] i32=5
__global__ void spare_rows_unused(const float *in, float *out, int n)
{
    __shared__ float tile[8];
    if (threadIdx.x < n) tile[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    float twice = 2 * tile[threadIdx.x];
    if (threadIdx.x < n) out[threadIdx.x] = twice;
}

//@ set_through_pointer --grid 1 --block 4 in:f32[4]=zeros out:f32[4]
//= "data":[1.0,1.0,1.0,1.0]
__global__ void set_through_pointer(const float *in, float *out)
{
    float sine, cosine, whole;
    int exponent;
    sincosf(in[threadIdx.x], &sine, &cosine);
    out[threadIdx.x] = sine + cosine + modff(cosine, &whole) + frexpf(sine, &exponent) + exponent;
}

//@ pointer_before_start --grid 1 --block 8 in:f32[8]=arange out:f32[8]
__global__ void pointer_before_start(const float *in, float *out)
{
    const float *from_one = in - 1;
    out[threadIdx.x] = from_one[threadIdx.x + 1];
}

//@ wide_padding --grid 1 --block 2 out:f32[16]
struct Body { float4 place; float mass; };
__global__ void wide_padding(Body *out)
{
    out[threadIdx.x].place = make_float4(1, 2, 3, 4);
    out[threadIdx.x].mass = 5;
}

//@ unset_and_ignored --grid 1 --block 2 out:i32[2] i32=0
__device__ int either(bool is_first, int first, int second) { return is_first ? first : second; }
__global__ void unset_and_ignored(int *out, int wanted)
{
    int spare;
    out[threadIdx.x] = either(wanted, spare, 3);
}

//@ tree_for_any_count --threads 2000 in:i32[2000]=ones inout:i32[1]=zeros i32=2000
//= "data":[2000]
__global__ void tree_for_any_count(const int *in, int *total, int n)
{
    __shared__ int part[1024];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    part[t] = i < n ? in[i] : 0;
    for (int gap = blockDim.x / 2; gap > 0; gap /= 2) {
        __syncthreads();
        if (t < gap) part[t] += part[t + gap];
    }
    if (t == 0) atomicAdd(total, part[0]);
}
