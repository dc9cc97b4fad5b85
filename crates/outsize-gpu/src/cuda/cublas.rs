//! Matrix products through cuBLAS, by its calls that take 64-bit sizes.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};

use outsize_core::{Buffer, DType, Gemm, Matrices, Result, bail, error};

use super::context::Context;
use super::locate::{Loaded, Wanted};
use crate::backend::Allocation;

pub(super) const LIBRARY: Wanted = Wanted {
    title: "cuBLAS",
    file: |major| {
        if cfg!(windows) {
            format!("cublas64_{major}.dll")
        } else {
            format!("libcublas.so.{major}")
        }
    },
    companion: "cublasLt",
    package: "nvidia-cublas",
};

// From cublas_api.h and library_types.h.
const DISALLOW_REDUCED_PRECISION_REDUCTION: c_int = 16;
const COMPUTE_32F: c_int = 68;
const COMPUTE_64F: c_int = 70;
const DEFAULT_ALGORITHM: c_int = -1;
const STATUS_ALLOC_FAILED: c_int = 3;

type Handle = usize;
#[rustfmt::skip]
type GemmStridedBatched = unsafe extern "C" fn(
    Handle, c_int, c_int, i64, i64, i64, // Transpositions, m, n, k.
    *const c_void, u64, c_int, i64, i64, // Alpha; A with its type and strides.
    u64, c_int, i64, i64,                // B.
    *const c_void, u64, c_int, i64, i64, // Beta; C.
    i64, c_int, c_int,                   // Batch size, arithmetic, algorithm.
) -> c_int;

pub(super) struct Cublas {
    handle: Handle,
    gemm: GemmStridedBatched,
}

impl Cublas {
    pub fn start(context: &Context, library: &Loaded) -> Result<Self> {
        type Create = unsafe extern "C" fn(*mut Handle) -> c_int;
        type Set<T> = unsafe extern "C" fn(Handle, T) -> c_int;
        context.release_spare_memory()?;
        let (stream, mut handle) = (context.enter()?, 0);
        // SAFETY: the types are those of cublas_api.h, and the stream outlives the handle.
        unsafe {
            check(library.function::<Create>("cublasCreate_v2")?(&mut handle))?;
            check(library.function::<Set<*mut c_void>>("cublasSetStream_v2")?(handle, stream))?;
            let set_math = library.function::<Set<c_int>>("cublasSetMathMode")?;
            check(set_math(handle, DISALLOW_REDUCED_PRECISION_REDUCTION))?;
            let gemm = library.function("cublasGemmStridedBatchedEx_64")?;
            Ok(Self { handle, gemm })
        }
    }

    pub fn gemm(&mut self, context: &Context, gemm: &Gemm<'_>) -> Result<()> {
        let Gemm { dtype, batch, m, n, k, a, b, ref c } = *gemm;
        let (data_type, arithmetic) = match dtype {
            DType::Float16 => (2, COMPUTE_32F),
            DType::Float32 => (0, COMPUTE_32F),
            DType::Float64 => (1, COMPUTE_64F),
            DType::Complex64 => (4, COMPUTE_32F),
            DType::Complex128 => (5, COMPUTE_64F),
            other => bail!(Internal, "GEMM was given {other}"),
        };
        // Each serves as a real or a complex number.
        let (single, double, zero) =
            (Scalar([1_f32, 0.0]), Scalar([1_f64, 0.0]), Scalar([0_f64; 2]));
        let one = if arithmetic == COMPUTE_64F { double.as_ptr() } else { single.as_ptr() };
        let at = |buffer: &Buffer, offset: usize| {
            let own = Allocation::of(buffer).ok_or_else(|| error!(Internal, "a foreign buffer"));
            own.map(|own| own.handle + (offset * dtype.itemsize()) as u64)
        };
        let start = |matrices: Matrices<'_>| at(matrices.buffer, matrices.offset);
        let (a_start, b_start, c_start) = (start(a)?, start(b)?, at(c.buffer, c.offset)?);
        let kept = if c.accumulates { one } else { zero.as_ptr() };

        context.enter()?;
        // cuBLAS is column-major, so it is asked for the transpose: b' a' = (a b)'.
        // SAFETY: the scalars outlive the call, and all else that it touches is device memory.
        #[rustfmt::skip]
        let status = unsafe {
            (self.gemm)(
                self.handle, b.column_major.into(), a.column_major.into(), n as i64, m as i64, k as i64,
                one, b_start, data_type, b.line_stride as i64, b.batch_stride as i64,
                a_start, data_type, a.line_stride as i64, a.batch_stride as i64,
                kept, c_start, data_type, c.line_stride as i64, c.batch_stride as i64,
                batch as i64, arithmetic, DEFAULT_ALGORITHM,
            )
        };
        check(status)
    }
}

/// A complex number, aligned as CUDA's are.
#[repr(C, align(16))]
struct Scalar<T>([T; 2]);

impl<T> Scalar<T> {
    fn as_ptr(&self) -> *const c_void {
        self.0.as_ptr().cast()
    }
}

fn check(status: c_int) -> Result<()> {
    match status {
        0 => Ok(()),
        STATUS_ALLOC_FAILED => bail!(Memory, "cuBLAS ran out of GPU memory"),
        _ => bail!(Device, "cuBLAS failed with status {status}"),
    }
}
