//@ wave --grid 2 --block 128 in:f64[256]=arange out:f64[256] f64=100000000 f64=1.5
//% 1e-12
// out = sin(rate * x) * (1 + x) ^ power, in double precision.
extern "C" __global__ void wave(const double *x, double *out, double rate, double power)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = sin(rate * x[i]) * pow(1.0 + x[i], power);
}
// Double-precision sin and pow, with arguments large enough to take the slow range reduction.
