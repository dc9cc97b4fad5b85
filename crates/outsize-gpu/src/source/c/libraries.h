// The number types that kernels get from the headers of cuFFT, cuBLAS and cuSPARSE.

#if __has_include(<cuComplex.h>)
#include <cuComplex.h>
#endif

typedef float2 cuComplex, cuFloatComplex, cufftComplex;
typedef double2 cuDoubleComplex, cufftDoubleComplex;
typedef float cufftReal;
typedef double cufftDoubleReal;
