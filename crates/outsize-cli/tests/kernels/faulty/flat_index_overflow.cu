//@ fill_page --grid 4 --block 256 out:f32[1024] i32=59 i32=100000000 u64=5900000000 i32=1024
// Fills the start of one page of a very large volume. Only a window of the
// volume is in memory; it begins at flat element window_start.
extern "C" __global__ void fill_page(float *window, int page, int page_size,
                                     unsigned long long window_start, int count)
{
    int k = blockIdx.x * blockDim.x + threadIdx.x;
    if (k >= count) return;
    long long flat = page * page_size + k;  //~ index-overflow
    window[flat - window_start] = 1.0f;
}
// 59 * 100000000 is computed in int and wraps before it is widened (the true index is in range),
// so the store on line 9 lands far outside the window.
