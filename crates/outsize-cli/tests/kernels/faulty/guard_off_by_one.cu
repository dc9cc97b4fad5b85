//@ pair_distances --grid 7,7 --block 16,16 in:f32[100]=rand out:f32[100,100] i32=100
// Table of distances between every pair of n points on a line.
extern "C" __global__ void pair_distances(const float *pos, float *table, int n)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row > n || col >= n) return;
    table[row * n + col] = fabsf(pos[row] - pos[col]);  //~ out-of-bounds
}
// The guard lets row == n through, which reads one element past pos and then writes a row past
// table.
