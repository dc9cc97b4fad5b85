//@ add_vectors --grid 1 --block 1,4 in:f32[4]=rand in:f32[4]=rand out:f32[4]
//~ unwritten-output
// Adds two short vectors in a single block.
extern "C" __global__ void add_vectors(const float *p, const float *q, float *sum)
{
    unsigned k = threadIdx.x;
    sum[k] = p[k] + q[k];
}
// A 1x4 block has threadIdx.x == 0 in every thread, so all four store one value to element 0 and
// elements 1 to 3 are never written.
