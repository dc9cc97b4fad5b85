//@ row_median --grid 2 --block 64 in:f32[128,7]=rand out:f32[128] i32=7
// Median of each row; a row has at most 9 columns.
__device__ __noinline__ void sort_small(float *v, int n)
{
    for (int i = 1; i < n; ++i) {
        float key = v[i];
        int j = i;
        for (; j > 0 && v[j - 1] > key; --j) v[j] = v[j - 1];
        v[j] = key;
    }
}

extern "C" __global__ void row_median(const float *m, float *out, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float copy[9];
    for (int c = 0; c < cols; ++c) copy[c] = m[row * cols + c];
    sort_small(copy, cols);
    out[row] = copy[cols / 2];
}
// A real call sorts the filled part of a local array through a generic pointer.
