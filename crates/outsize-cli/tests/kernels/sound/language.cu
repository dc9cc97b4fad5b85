//@ recursion --grid 1 --block 8 out:i32[8]
//= "data":[0,1,1,2,3,5,8,13]
__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__global__ void recursion(int *out) { out[threadIdx.x] = fibonacci(threadIdx.x); }

//@ indirect_calls --grid 1 --block 4 out:i32[4]
//= "data":[0,3,4,9]
struct Shape { __device__ virtual int area(int side) const = 0; };
struct Square : Shape { __device__ int area(int side) const override { return side * side; } };
__device__ int thrice(int x) { return 3 * x; }
__device__ int (*chosen)(int) = thrice;
__global__ void indirect_calls(int *out)
{
    Square square;
    const Shape &shape = square;
    out[threadIdx.x] = threadIdx.x % 2 ? chosen(threadIdx.x) : shape.area(threadIdx.x);
}

//@ shuffles --grid 1 --block 32 out:i32[5]
//= "data":[9,12,8,12,10]
__global__ void shuffles(int *out)
{
    int v = threadIdx.x;
    int got[] = {
        __shfl_up_sync(~0u, v, 2, 8), __shfl_down_sync(~0u, v, 3, 8), __shfl_sync(~0u, v, 16, 8),
        __shfl_xor_sync(~0u, v, 5), (int)__shfl_down_sync(~0u, (double)v, 1),
    };
    if (v == 9) for (int k = 0; k < 5; ++k) out[k] = got[k];
}

//@ votes --grid 1 --block 64 out:i32[10]
//= "data":[7,1,0,286331153,0,-1,496,-3,3,0]
__global__ void votes(int *out)
{
    int v = threadIdx.x, is_same;
    int got[] = {
        (int)__ballot_sync(~0u, v < 3), __any_sync(~0u, v == 5), __all_sync(~0u, v < 31),
        (int)__match_any_sync(~0u, v % 4), (int)__match_all_sync(~0u, v, &is_same), (int)__activemask(),
        __reduce_add_sync(~0u, v), __reduce_min_sync(~0u, v - 3), __syncthreads_count(v % 30 == 0),
        __syncthreads_and(v < 63),
    };
    if (v == 0) for (int k = 0; k < 10; ++k) out[k] = got[k];
}

//@ wide_integers --grid 1 --block 2 out:i64[2]
//= "data":[0,366503875925]
__global__ void wide_integers(long long *out) { out[threadIdx.x] = ((__int128)threadIdx.x << 70) / 3 >> 30; }

//@ printing --grid 2 --block 1 out:i32[2]
//= 1: -7    0.50|ab  |0x00ff 12345678901 1e-05 c 100%
__global__ void printing(int *out)
{
    out[blockIdx.x] = printf("%u: %d %7.2f|%-4s|%#06x %lld %g %c 100%%\n", blockIdx.x, -7, 0.5f, "ab", 255, 12345678901ll, 1e-5, 'c');
}

//@ mathematics --grid 1 --block 64 in:f64[64]=rand out:f64[64] out:f32[64]
//% 1e-5
__global__ void mathematics(const double *in, double *wide, float *narrow)
{
    double x = in[threadIdx.x] * (1 + threadIdx.x);
    float y = x;
    wide[threadIdx.x] = erf(x) + lgamma(x) + tgamma(x / 8) + cbrt(x) + atan2(x, 2.0) + fmod(x, 0.3) + log1p(x) + tan(1e20 * x) + j0(x) + rsqrt(x) + hypot(x, x);
    narrow[threadIdx.x] = erfcf(y) + lgammaf(y) + powf(y, 1.5f) + tanhf(y) + asinf(y / 64) + remainderf(y, 0.3f) + expm1f(-y) + sinf(1e9f * y) + y0f(y) + roundf(y);
}
