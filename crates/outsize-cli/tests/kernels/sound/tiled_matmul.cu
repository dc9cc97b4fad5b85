//@ matmul --grid 3,4 --block 16,16 in:f32[50,70]=rand in:f32[70,40]=rand out:f32[50,40] i32=50 i32=70 i32=40
// c (rows x cols) = a (rows x inner) times b (inner x cols), in 16 x 16 tiles.
#define T 16
extern "C" __global__ void matmul(const float *a, const float *b, float *c, int rows, int inner, int cols)
{
    __shared__ float ta[T][T], tb[T][T];
    int x = threadIdx.x, y = threadIdx.y;
    int col = blockIdx.x * T + x, row = blockIdx.y * T + y;
    float acc = 0.0f;
    for (int base = 0; base < inner; base += T) {
        ta[y][x] = row < rows && base + x < inner ? a[row * inner + base + x] : 0.0f;
        tb[y][x] = col < cols && base + y < inner ? b[(base + y) * cols + col] : 0.0f;
        __syncthreads();
        for (int k = 0; k < T; ++k) acc += ta[y][k] * tb[k][x];
        __syncthreads();
    }
    if (row < rows && col < cols) c[row * cols + col] = acc;
}
// Edge tiles are padded with zeros and two barriers guard each round.
