//@ apply_line --grid 2 --block 64 in:f32[100]=rand out:f32[100] {f32=2,f64=1,i32=100}
// Applies a straight-line map whose coefficients arrive in a struct.
struct Line { float slope; double offset; int count; };

extern "C" __global__ void apply_line(const float *in, float *out, Line line)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < line.count) out[i] = (float)(line.slope * in[i] + line.offset);
}
// The struct is laid out by the rules of C.
