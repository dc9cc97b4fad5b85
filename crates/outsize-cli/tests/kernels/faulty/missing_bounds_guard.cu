//@ product --grid 714 --block 1024 in:f64[621,1176]=rand in:f64[621,1176]=rand out:f64[621,1176]
// Element-wise product of two matrices, one thread per element.
extern "C" __global__ void product(const double *left, const double *right, double *result)
{
    int at = threadIdx.x + blockDim.x * blockIdx.x;
    result[at] = left[at] * right[at];  //~ out-of-bounds
}
// 714 x 1024 threads are 840 more than the elements and nothing stops the spare ones.
