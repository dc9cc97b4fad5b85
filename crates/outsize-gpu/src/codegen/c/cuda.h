/* The CUDA dialect. Everything after this header is plain C that uses only these names. */

typedef unsigned char boolean;
typedef signed char int8;
typedef unsigned char uint8;
typedef short int16;
typedef unsigned short uint16;
typedef int int32;
typedef unsigned int uint32;
typedef long long int64;
typedef unsigned long long uint64;
typedef unsigned short float16; /* Only ever stored or converted. */
typedef float float32;
typedef double float64;
typedef struct __align__(8) { float32 re, im; } complex64;
typedef struct __align__(16) { float64 re, im; } complex128;

/* What one load or store can move, by its size in bytes. */
typedef uint8 bytes1;
typedef uint16 bytes2;
typedef uint32 bytes4;
typedef uint2 bytes8;
typedef uint4 bytes16;

#define KERNEL extern "C" __global__ void __launch_bounds__(THREADS)
/* One whose registers must let a multiprocessor hold so many blocks. */
#define KERNEL_FOR(blocks) extern "C" __global__ void __launch_bounds__(THREADS, blocks)
#define FUNCTION static __device__ __forceinline__
#define COLLECTIVE FUNCTION /* One that the whole block calls, with shared memory. */
#define BUFFER(type) type* __restrict__
#define GLOBAL /* Marks a pointer into a buffer. */
#define SHARED __shared__
#define IN_SHARED /* Marks a pointer into shared memory. */
/* Shared memory that is sized at the launch needs both: after the parameters, and in the body. */
#define SHARED_PARAMETER(type, name)
#define SHARED_AT_LAUNCH(type, name) extern __shared__ type name[]
#define UNROLL _Pragma("unroll")
#define UNROLL_4 _Pragma("unroll 4")
#define NO_UNROLL _Pragma("unroll 1")

#define THREAD ((int)threadIdx.x)
#define BLOCK blockIdx.x
#define BLOCKS gridDim.x
#define WARP 32
#define BARRIER __syncthreads()
#define WARP_BARRIER __syncwarp()
#define SHUFFLE_XOR(word, distance) __shfl_xor_sync(0xffffffffu, word, distance)
#define ATOMIC_ADD_32 atomicAdd
#define ATOMIC_ADD_64 atomicAdd

#define POPCOUNT __popc
#define MUL_HIGH_32 __umulhi
#define MUL_HIGH_64 __umul64hi
#define ROUGH_RECIPROCAL_float32(x) __fdividef(1.0f, x)
#define ROUGH_RECIPROCAL_float64(x) (1.0 / (x))
#define FROM_BITS_float32 __uint_as_float
#define FROM_BITS_float64 __longlong_as_double

/* These truncate, saturate and turn NaN into 0, where a C cast would be undefined. */
#define SATURATE_float32_int32(x) __float2int_rz(x)
#define SATURATE_float32_int64(x) (x != x ? 0 : __float2ll_rz(x))
#define SATURATE_float32_uint64(x) (x != x ? 0 : __float2ull_rz(x))
#define SATURATE_float64_int32(x) (x != x ? 0 : __double2int_rz(x))
#define SATURATE_float64_int64(x) (x != x ? 0 : __double2ll_rz(x))
#define SATURATE_float64_uint64(x) (x != x ? 0 : __double2ull_rz(x))

/* A mask of the lanes whose `value` has the same low `bits`. These votes take less time than
   match.any. A vote is inverted by multiplying, since it is the logic unit that sets the pace. */
FUNCTION uint32 LANES_ALIKE(uint32 value, int bits) {
    const uint32 all = __ballot_sync(0xffffffffu, 1);
    uint32 alike = 0xffffffffu;
    UNROLL for (int bit = 0; bit < bits; bit++) {
        uint32 lanes;
        asm volatile("{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, -1; @!set mad.lo.s32 %0, %0, %2, %2; }"
            : "=r"(lanes) : "r"(value & 1 << bit), "r"(all));
        alike &= lanes;
    }
    return alike;
}

FUNCTION float32 HALF_TO_FLOAT(float16 x) {
    float32 y;
    asm("cvt.f32.f16 %0, %1;" : "=f"(y) : "h"(x));
    return y;
}

FUNCTION float16 HALF_FROM_float32(float32 x) {
    float16 y;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(y) : "f"(x));
    return y;
}

FUNCTION float16 HALF_FROM_float64(float64 x) {
    float16 y;
    asm("cvt.rn.f16.f64 %0, %1;" : "=h"(y) : "d"(x));
    return y;
}
