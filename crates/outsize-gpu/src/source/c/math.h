// What math.h and cmath add to the functions that NVRTC has built in.

#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.434294481903251827651
#define M_LN2 0.693147180559945309417
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.785398163397448309616
#define M_1_PI 0.318309886183790671538
#define M_2_PI 0.636619772367581343076
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.707106781186547524401
#define MAXFLOAT FLT_MAX
#define INFINITY ((float)__outsize::infinity)
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
// Not 0x7fc00000: the compiler folds unset values to that, and the checker reports it as one.
#if __CUDACC_VER_MAJOR__ >= 13
namespace __outsize { constexpr float nan = __builtin_bit_cast(float, 0x7fffffff); }
#define OUTSIZE_NAN ((float)__outsize::nan)
#else
#define OUTSIZE_NAN __int_as_float(0x7fffffff)
#endif

namespace __outsize {
constexpr float infinity = 1.0f / 0.0f;

template <class T, bool = __is_enum(T)> struct integer {};
template <class T> struct integer<T, true> { typedef double promoted; };
#define OUTSIZE_INTEGER(T) \
    template <> struct integer<signed T> { typedef double promoted; }; \
    template <> struct integer<unsigned T> { typedef double promoted; };
OUTSIZE_INTEGER(char) OUTSIZE_INTEGER(short) OUTSIZE_INTEGER(int)
OUTSIZE_INTEGER(long) OUTSIZE_INTEGER(long long)
#undef OUTSIZE_INTEGER
template <> struct integer<char> { typedef double promoted; };
template <> struct integer<bool> { typedef double promoted; };

template <class T> struct number : integer<T> {};
template <> struct number<float> { typedef double promoted; };
template <> struct number<double> { typedef double promoted; };
}  // namespace __outsize

// Integers, and arguments of mixed types, are taken as doubles. `...` makes a user's own template
// of the same name the better match.
#define OUTSIZE_UNARY(name)                                                         \
    template <class T, class... None, class D = typename __outsize::integer<T>::promoted> \
    __device__ auto name(T x, None...) -> decltype(name(0.0)) { return name((D)x); }      \
    namespace std { using ::name; using ::name##f; }
#define OUTSIZE_BINARY(name)                                                        \
    template <class T, class U, class... None, class D = typename __outsize::number<T>::promoted, \
              class = typename __outsize::number<U>::promoted>                   \
    __device__ D name(T x, U y, None...) { return name((D)x, (D)y); }                  \
    namespace std { using ::name; using ::name##f; }
OUTSIZE_UNARY(acos) OUTSIZE_UNARY(acosh) OUTSIZE_UNARY(asin) OUTSIZE_UNARY(asinh)
OUTSIZE_UNARY(atan) OUTSIZE_UNARY(atanh) OUTSIZE_UNARY(cbrt) OUTSIZE_UNARY(ceil)
OUTSIZE_UNARY(cos) OUTSIZE_UNARY(cosh) OUTSIZE_UNARY(erf) OUTSIZE_UNARY(erfc)
OUTSIZE_UNARY(exp) OUTSIZE_UNARY(exp2) OUTSIZE_UNARY(expm1) OUTSIZE_UNARY(fabs)
OUTSIZE_UNARY(floor) OUTSIZE_UNARY(ilogb) OUTSIZE_UNARY(lgamma) OUTSIZE_UNARY(llrint)
OUTSIZE_UNARY(llround) OUTSIZE_UNARY(log) OUTSIZE_UNARY(log10) OUTSIZE_UNARY(log1p)
OUTSIZE_UNARY(log2) OUTSIZE_UNARY(logb) OUTSIZE_UNARY(lrint) OUTSIZE_UNARY(lround)
OUTSIZE_UNARY(nearbyint) OUTSIZE_UNARY(rint) OUTSIZE_UNARY(round) OUTSIZE_UNARY(sin)
OUTSIZE_UNARY(sinh) OUTSIZE_UNARY(sqrt) OUTSIZE_UNARY(tan) OUTSIZE_UNARY(tanh)
OUTSIZE_UNARY(tgamma) OUTSIZE_UNARY(trunc)
OUTSIZE_BINARY(atan2) OUTSIZE_BINARY(copysign) OUTSIZE_BINARY(fdim) OUTSIZE_BINARY(fmax)
OUTSIZE_BINARY(fmin) OUTSIZE_BINARY(fmod) OUTSIZE_BINARY(hypot) OUTSIZE_BINARY(nextafter)
OUTSIZE_BINARY(pow) OUTSIZE_BINARY(remainder)
#undef OUTSIZE_UNARY
#undef OUTSIZE_BINARY

inline __device__ double ldexp(int x, int exponent) { return ldexp((double)x, exponent); }

// On Linux, size_t and uint64_t are one type.
#define OUTSIZE_MIXED(f, T)                                                       \
    inline __device__ T long long f(T long a, T long long b) { return f((T long long)a, b); } \
    inline __device__ T long long f(T long long a, T long b) { return f(a, (T long long)b); }
OUTSIZE_MIXED(min, signed) OUTSIZE_MIXED(min, unsigned)
OUTSIZE_MIXED(max, signed) OUTSIZE_MIXED(max, unsigned)
#undef OUTSIZE_MIXED

namespace std {
using ::abs; using ::labs; using ::llabs; using ::fma; using ::fmaf; using ::frexp; using ::ldexp;
using ::modf; using ::scalbn; using ::remquo; using ::nan; using ::nanf;
using ::isfinite; using ::isinf; using ::isnan; using ::signbit;
}

