//! Decides what each `#include` gets. NVRTC comes with no headers, and cannot compile the host's.

use std::path::{Path, PathBuf};

pub(super) const PRELUDE_NAME: &str = "outsize/prelude.h";

/// What every file gets, as it would from nvcc.
pub(super) const PRELUDE: [&str; 5] = [
    include_str!("c/claims.h"),
    include_str!("c/libc.h"),
    include_str!("c/math.h"),
    include_str!("c/std.h"),
    include_str!("c/signature.h"),
];

/// How the names of our other headers begin.
pub(super) const STAND_IN_FOLDER: &str = "outsize/for/";

/// Headers that add something of use on a device, which would clash if it were in the prelude.
const STAND_INS: [(&[&str], &str); 5] = [
    (&["algorithm"], include_str!("c/algorithm.h")),
    (&["array"], include_str!("c/array.h")),
    (
        &["cufft.h", "cufftXt.h", "cublas.h", "cublas_v2.h", "cusparse.h"],
        include_str!("c/libraries.h"),
    ),
    (&["cub/cub.cuh"], include_str!("c/cub.h")),
    (&["thrust/complex.h"], include_str!("c/thrust_complex.h")),
];

/// Headers that the prelude covers, or that only host code needs, beside C++'s own.
const COVERED: &str = "assert.h ctype.h errno.h fcntl.h float.h inttypes.h limits.h malloc.h \
    math.h memory.h omp.h pthread.h stdarg.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h \
    sys/stat.h sys/time.h sys/types.h time.h unistd.h windows.h builtin_types.h cuda.h \
    cuda_profiler_api.h cuda_runtime.h cuda_runtime_api.h device_atomic_functions.h \
    device_functions.h device_launch_parameters.h driver_types.h math_functions.h \
    vector_functions.h vector_types.h";

/// How the names of NVIDIA's headers for device code begin.
const NVIDIAS: [&str; 13] = [
    "cooperative_groups",
    "cub/block/",
    "cub/warp/",
    "cuComplex.h",
    "cuda/",
    "cuda_awbarrier",
    "cuda_bf16",
    "cuda_fp",
    "cuda_pipeline",
    "curand_kernel.h",
    "math_constants.h",
    "mma.h",
    "nv/",
];

pub(super) enum Header {
    /// One of the user's files.
    Users(PathBuf),
    /// One of NVIDIA's, for the compiler to find.
    Nvidias,
    /// A text of ours, which may be empty.
    StandIn(&'static str),
    Missing,
}

/// Where headers are looked for.
pub(super) struct Search {
    pub users: Vec<PathBuf>,
    pub nvidias: Vec<PathBuf>,
}

impl Search {
    /// `beside` is the including file's folder, if the name was in quotes.
    pub fn find(&self, name: &str, beside: Option<&Path>) -> Header {
        let inside = |folder: &Path| Some(folder.join(name)).filter(|path| path.is_file());
        if let Some(path) = beside.and_then(inside) {
            Header::Users(path)
        } else if let Some((_, text)) = STAND_INS.iter().find(|(names, _)| names.contains(&name)) {
            Header::StandIn(text)
        } else if is_nvidias(name) && self.nvidias.iter().any(|folder| inside(folder).is_some()) {
            Header::Nvidias
        } else if !name.contains(['.', '/']) || COVERED.split(' ').any(|known| known == name) {
            Header::StandIn("")
        } else {
            // A build's options often name the toolkit, whose other headers are for the host.
            let folders =
                self.users.iter().filter(|folder| !folder.join("cuda_runtime.h").exists());
            folders
                .filter_map(|folder| inside(folder))
                .next()
                .map_or(Header::Missing, Header::Users)
        }
    }

    /// What `__has_include` says.
    pub fn has(&self, name: &str) -> bool {
        self.users.iter().chain(&self.nvidias).any(|folder| folder.join(name).is_file())
    }

    /// The wheels to install for one of NVIDIA's headers to compile, unless they all seem to be.
    pub fn wheels_lacking(&self, name: &str, cuda_major: u32) -> Option<String> {
        let lacks = |file: &str| !self.nvidias.iter().any(|folder| folder.join(file).is_file());
        let is_lacking = ["cuda_fp16.h", "nv/target", "crt/mma.h"].into_iter().any(lacks);
        let is_curand = name == "curand_kernel.h";
        let needs_wheels = is_nvidias(name) || name == "cub/cub.cuh" || name == "thrust/complex.h";
        let wheels = match cuda_major {
            12 => "nvidia-cuda-runtime-cu12 nvidia-cuda-cccl-cu12 nvidia-cuda-nvcc-cu12".into(),
            _ => ["runtime", "cccl", "crt"]
                .map(|part| format!("'nvidia-cuda-{part}=={cuda_major}.*'"))
                .join(" "),
        };
        let curand = match cuda_major {
            _ if !is_curand => "",
            12 => " nvidia-curand-cu12",
            _ => " nvidia-curand",
        };
        (needs_wheels && (is_lacking || (is_curand && lacks(name)))).then(|| wheels + curand)
    }
}

/// Hides the prelude's claim to be nvcc from NVIDIA's headers, and undoes their change to `NAN`.
pub(super) fn shielded(text: &str) -> String {
    let after = include_str!("c/claims.h");
    format!("#undef __NVCC__\n#undef __linux__\n{text}\n{after}")
}

fn is_nvidias(name: &str) -> bool {
    NVIDIAS.iter().any(|start| name.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_nvidias_headers_their_wheels_are_named() {
        let search = Search { users: Vec::new(), nvidias: Vec::new() };
        assert!(matches!(search.find("cuda_fp16.h", None), Header::Missing));
        let wheels = "'nvidia-cuda-runtime==13.*' 'nvidia-cuda-cccl==13.*' 'nvidia-cuda-crt==13.*'";
        assert_eq!(search.wheels_lacking("cuda_fp16.h", 13).as_deref(), Some(wheels));
        assert!(search.wheels_lacking("curand_kernel.h", 12).unwrap().ends_with("curand-cu12"));
        assert_eq!(search.wheels_lacking("helper_cuda.h", 13), None);
    }
}
