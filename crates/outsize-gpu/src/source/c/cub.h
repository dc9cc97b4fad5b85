// The parts of cub/cub.cuh that are for kernels. The rest needs the host's headers, and in
// CUDA 12 these do too.

#if __CUDACC_VER_MAJOR__ >= 13 && __has_include(<cub/block/block_reduce.cuh>)
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#endif
