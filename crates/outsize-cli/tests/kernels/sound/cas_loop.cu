//@ largest --grid 2 --block 64 in:f32[128]=rand inout:f32[1]=zeros
// Largest element of a vector, by compare-and-swap.
extern "C" __global__ void largest(const float *in, float *best)
{
    float v = in[blockIdx.x * blockDim.x + threadIdx.x];
    int *word = reinterpret_cast<int *>(best);
    int seen = *word;
    while (__int_as_float(seen) < v) {
        int found = atomicCAS(word, seen, __float_as_int(v));
        if (found == seen) break;
        seen = found;
    }
}
// The plain first read is only a guess that atomicCAS then confirms, the usual way to build an
// atomic operation.
