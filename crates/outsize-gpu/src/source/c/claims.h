// What holds for the user's code but not inside NVIDIA's headers. It is repeated after each.

// Files test these to define their annotations, or to refuse a system that they do not know.
#define __NVCC__ 1
#ifdef __LP64__
#define __linux__ 1
#endif

#undef NAN
#define NAN OUTSIZE_NAN

