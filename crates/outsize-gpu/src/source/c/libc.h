// The types and limits of C's headers, which nvcc includes in every file.

// The 64-bit types are those of NVIDIA's cuda/std/cstdint, which declares them again.
#define OUTSIZE_INTEGERS(bits, T)                                            \
    typedef signed T int##bits##_t, int_least##bits##_t, int_fast##bits##_t; \
    typedef unsigned T uint##bits##_t, uint_least##bits##_t, uint_fast##bits##_t; \
    namespace std {                                                          \
    using ::int##bits##_t; using ::int_least##bits##_t; using ::int_fast##bits##_t; \
    using ::uint##bits##_t; using ::uint_least##bits##_t; using ::uint_fast##bits##_t; \
    }
OUTSIZE_INTEGERS(8, char)
OUTSIZE_INTEGERS(16, short)
OUTSIZE_INTEGERS(32, int)
OUTSIZE_INTEGERS(64, long long)
#undef OUTSIZE_INTEGERS

typedef int64_t intptr_t, intmax_t;
typedef uint64_t uintptr_t, uintmax_t;
typedef ptrdiff_t ssize_t;
typedef unsigned char u_char;
typedef unsigned short ushort, u_short;
typedef unsigned int uint, u_int;
typedef unsigned long ulong, u_long;

namespace std {
using ::size_t; using ::ptrdiff_t; using ::intptr_t; using ::uintptr_t; using ::clock_t;
using ::printf; using ::malloc; using ::free; using ::memcpy; using ::memset;
typedef decltype(nullptr) nullptr_t;
}

typedef unsigned long long CUtexObject, CUsurfObject, CUdeviceptr;

// C++17 took this keyword away.
#define register

#define CUDA_VERSION CUDART_VERSION
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
#define offsetof(T, member) ((size_t)&((T *)0)->member)

#define CHAR_BIT 8
#define SCHAR_MAX 127
#define SCHAR_MIN (-128)
#define UCHAR_MAX 255
#define CHAR_MAX SCHAR_MAX
#define CHAR_MIN SCHAR_MIN
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
#ifdef __LP64__
#define LONG_MAX 9223372036854775807L
#else
#define LONG_MAX 2147483647L
#endif
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX (2UL * LONG_MAX + 1)
#define LLONG_MAX 9223372036854775807LL
#define LLONG_MIN (-LLONG_MAX - 1)
#define ULLONG_MAX 18446744073709551615ULL
#define SIZE_MAX (~(size_t)0)

#define INT8_MAX SCHAR_MAX
#define INT8_MIN SCHAR_MIN
#define UINT8_MAX UCHAR_MAX
#define INT16_MAX SHRT_MAX
#define INT16_MIN SHRT_MIN
#define UINT16_MAX USHRT_MAX
#define INT32_MAX INT_MAX
#define INT32_MIN INT_MIN
#define UINT32_MAX UINT_MAX
#define INT64_MAX LLONG_MAX
#define INT64_MIN LLONG_MIN
#define UINT64_MAX ULLONG_MAX
#define INT32_C(n) n
#define UINT32_C(n) n##U
#define INT64_C(n) n##LL
#define UINT64_C(n) n##ULL
#define PRId32 "d"
#define PRIu32 "u"
#define PRIx32 "x"
#define PRId64 "lld"
#define PRIu64 "llu"
#define PRIx64 "llx"

#define FLT_RADIX 2
#define FLT_DIG 6
#define FLT_MANT_DIG 24
#define FLT_MIN_EXP (-125)
#define FLT_MAX_EXP 128
#define FLT_MAX 3.40282346638528859812e+38F
#define FLT_MIN 1.17549435082228750797e-38F
#define FLT_EPSILON 1.1920928955078125e-7F
#define DBL_DIG 15
#define DBL_MANT_DIG 53
#define DBL_MIN_EXP (-1021)
#define DBL_MAX_EXP 1024
#define DBL_MAX 1.79769313486231570815e+308
#define DBL_MIN 2.22507385850720138309e-308
#define DBL_EPSILON 2.22044604925031308085e-16

