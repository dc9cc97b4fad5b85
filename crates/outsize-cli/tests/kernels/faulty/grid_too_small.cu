//@ product --grid 713 --block 1024 in:f64[621,1176]=rand in:f64[621,1176]=rand out:f64[621,1176]
//~ unwritten-output
// Element-wise product of two matrices, one thread per element.
extern "C" __global__ void product(const double *left, const double *right, double *result)
{
    int at = threadIdx.x + blockDim.x * blockIdx.x;
    result[at] = left[at] * right[at];
}
// 713 x 1024 threads cover 730112 of 730296 elements, so the last 184 are never written.
