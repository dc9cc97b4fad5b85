// Thrust's header needs the host's, but NVIDIA's cuda/std has the same type and functions.

#if __has_include(<cuda/std/complex>)
#include <cuda/std/complex>
namespace thrust { using namespace ::cuda::std; }
#endif
