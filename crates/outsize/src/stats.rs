//! Counters of the work done so far.

use outsize_core::counters;

/// Counts since the process started, over all threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Passes over data: fused stages and matrix products.
    pub stages: usize,
    /// Loops, kernels and library calls started on any device. A stage may take more than one.
    pub launches: usize,
    /// Those of the launches that were on a GPU.
    pub gpu_launches: usize,
    /// GPU kernels compiled from source.
    pub kernels_compiled: usize,
    /// GPU kernels read from the disk cache instead.
    pub kernels_loaded: usize,
    /// Bytes of results stored, temporaries included.
    pub bytes_stored: usize,
    /// Bytes copied from the host to a GPU.
    pub bytes_uploaded: usize,
    /// Bytes copied from a GPU to the host.
    pub bytes_downloaded: usize,
}

/// The counters now.
pub fn stats() -> Stats {
    let gpu_launches = counters::GPU_LAUNCHES.get();
    Stats {
        stages: counters::STAGES.get(),
        launches: counters::CPU_LAUNCHES.get() + gpu_launches,
        gpu_launches,
        kernels_compiled: counters::KERNELS_COMPILED.get(),
        kernels_loaded: counters::KERNELS_LOADED.get(),
        bytes_stored: counters::BYTES_STORED.get(),
        bytes_uploaded: counters::BYTES_UPLOADED.get(),
        bytes_downloaded: counters::BYTES_DOWNLOADED.get(),
    }
}
