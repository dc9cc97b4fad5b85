//@ sample_table --grid 4 --block 256 in:f32[1024]=rand out:f32[1024]
// Picks a pseudo-random entry of a 1024-element table for each thread.
extern "C" __global__ void sample_table(const float *table, float *out)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = (i + 1u) * 2654435761u;
    h = (h ^ (h >> 15)) * 2246822519u;
    out[i] = table[h >> 22];
}
// The unsigned hash wraps on purpose and the shift brings it into range before it is used as an
// index.
