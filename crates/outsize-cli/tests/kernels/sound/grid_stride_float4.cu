//@ scale4 --grid 3 --block 64 in:f32[4099]=rand out:f32[4099] f32=2.5 u64=4099
// out = gain * in, four elements at a time, for any grid size.
extern "C" __global__ void scale4(const float *__restrict__ in, float *__restrict__ out, float gain, size_t n)
{
    size_t first = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t q = first; q < n / 4; q += step) {
        float4 v = reinterpret_cast<const float4 *>(in)[q];
        reinterpret_cast<float4 *>(out)[q] = make_float4(gain * v.x, gain * v.y, gain * v.z, gain * v.w);
    }
    for (size_t i = n / 4 * 4 + first; i < n; i += step) out[i] = gain * in[i];
}
// Aligned 16-byte accesses cover the bulk and scalar ones the last three elements.
