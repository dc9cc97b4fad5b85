#include <cuda_fp16.h>

//@ halves --grid 1 --block 2 in:f16[4]=arange out:f16[4] inout:f16[1]=zeros
//= "data":[0.0,2.0,6.0,12.0]
__global__ void halves(const __half2 *in, __half2 *out, __half *total)
{
    __half2 x = in[threadIdx.x];
    out[threadIdx.x] = __hfma2(x, x, x);
    atomicAdd(total, __low2half(x));
}
