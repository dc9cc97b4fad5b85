//! NVRTC, NVIDIA's run-time compiler.
#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_int, c_void};
use std::path::PathBuf;
use std::ptr;
use std::sync::OnceLock;

use outsize_core::{Result, bail, error};

use super::locate::{self, Wanted};

const LIBRARY: Wanted = Wanted {
    title: "NVRTC, which compiles the kernels,",
    file: |major| {
        if cfg!(windows) {
            format!("nvrtc64_{major}0_0.dll")
        } else {
            format!("libnvrtc.so.{major}")
        }
    },
    companion: "nvrtc-builtins",
    package: "nvidia-cuda-nvrtc",
};

/// Without contraction into FMA, arithmetic gives NumPy's bits whether it is fused or not.
const OPTIONS: [&str; 2] = ["--fmad=false", "--disable-warnings"];

type Program = *mut c_void;
type Text = *const c_char;

/// A pair of calls: one for the size of some output, one for its bytes.
#[derive(Clone, Copy)]
struct Getter(
    unsafe extern "C" fn(Program, *mut usize) -> c_int,
    unsafe extern "C" fn(Program, *mut u8) -> c_int,
);

pub(crate) struct Nvrtc {
    pub path: PathBuf,
    pub version: (c_int, c_int),
    /// The compute capabilities that it has machine code for.
    capabilities: Vec<u32>,
    create:
        unsafe extern "C" fn(*mut Program, Text, Text, c_int, *const Text, *const Text) -> c_int,
    compile: unsafe extern "C" fn(Program, c_int, *const Text) -> c_int,
    destroy: unsafe extern "C" fn(*mut Program) -> c_int,
    log: Getter,
    cubin: Getter,
    ptx: Getter,
}

impl Nvrtc {
    /// The compiler, loaded once, for a driver of CUDA `driver_major` if there is one.
    pub fn load(driver_major: Option<u32>) -> Result<&'static Self> {
        static NVRTC: OnceLock<Result<Nvrtc>> = OnceLock::new();
        NVRTC.get_or_init(|| Self::find(driver_major)).as_ref().map_err(Clone::clone)
    }

    fn find(driver_major: Option<u32>) -> Result<Self> {
        type Query<T> = unsafe extern "C" fn(*mut T) -> c_int;
        type Version = unsafe extern "C" fn(*mut c_int, *mut c_int) -> c_int;
        let library = locate::load(&LIBRARY, driver_major)?;
        // SAFETY: the types are those of nvrtc.h, and each call is given as much room as it fills.
        unsafe {
            let getter = |what: &str| -> Result<Getter> {
                let size = library.function(&format!("nvrtcGet{what}Size"))?;
                Ok(Getter(size, library.function(&format!("nvrtcGet{what}"))?))
            };
            let (mut version, mut count) = ((0, 0), 0);
            library.function::<Version>("nvrtcVersion")?(&mut version.0, &mut version.1);
            library.function::<Query<c_int>>("nvrtcGetNumSupportedArchs")?(&mut count);
            let mut capabilities = vec![0; count as usize];
            library.function::<Query<u32>>("nvrtcGetSupportedArchs")?(capabilities.as_mut_ptr());
            Ok(Self {
                version,
                capabilities,
                create: library.function("nvrtcCreateProgram")?,
                compile: library.function("nvrtcCompileProgram")?,
                destroy: library.function("nvrtcDestroyProgram")?,
                log: getter("ProgramLog")?,
                cubin: getter("CUBIN")?,
                ptx: getter("PTX")?,
                path: library.path.clone(),
            })
        }
    }

    /// The architecture to compile for. Machine code loads on any driver of the same major version,
    /// so PTX is only for a GPU that is newer than this compiler.
    pub fn target(&self, capability: u32) -> Result<String> {
        match self.capabilities.iter().filter(|&&known| known <= capability).max() {
            Some(&known) if known == capability => Ok(format!("sm_{known}")),
            Some(older) => Ok(format!("compute_{older}")),
            None => bail!(
                Device,
                "NVRTC {}.{} does not support compute capability {}.{}; set OUTSIZE_CUDA_PATH to \
                 the libraries of an older CUDA",
                self.version.0,
                self.version.1,
                capability / 10,
                capability % 10
            ),
        }
    }

    /// Everything but the source that decides what is compiled.
    pub fn identity(&self, capability: u32) -> String {
        format!("nvrtc {:?} for {capability} with {OPTIONS:?}", self.version)
    }

    pub fn compile(&self, source: &str, capability: u32) -> Result<Vec<u8>> {
        let target = self.target(capability)?;
        let output = if target.starts_with("sm_") { self.cubin } else { self.ptx };
        let c_string =
            |text: &str| CString::new(text).map_err(|_| error!(Internal, "a kernel holds a NUL"));
        let options =
            [&format!("--gpu-architecture={target}"), OPTIONS[0], OPTIONS[1]].map(c_string);
        let options = options.into_iter().collect::<Result<Vec<_>>>()?;
        let options: Vec<Text> = options.iter().map(|option| option.as_ptr()).collect();
        let (text, mut program) = (c_string(source)?, ptr::null_mut());

        // SAFETY: the strings outlive the calls, each getter is given the size that it asked for,
        // and the program is used only between its creation and its destruction.
        unsafe {
            let status = (self.create)(
                &mut program,
                text.as_ptr(),
                c"stage.cu".as_ptr(),
                0,
                ptr::null(),
                ptr::null(),
            );
            if status != 0 {
                bail!(Device, "NVRTC could not start a compilation (status {status})");
            }
            let status = (self.compile)(program, options.len() as c_int, options.as_ptr());
            let (Getter(size_of, read), mut size) =
                (if status == 0 { output } else { self.log }, 0);
            size_of(program, &mut size);
            let mut bytes = vec![0; size.max(1)];
            read(program, bytes.as_mut_ptr());
            (self.destroy)(&mut program);
            if status != 0 {
                let log = String::from_utf8_lossy(&bytes);
                let (path, log) = (self.path.display(), log.trim_end_matches(['\0', '\n']));
                bail!(Device, "{path} could not compile a kernel (status {status}):\n{log}");
            }
            Ok(bytes)
        }
    }
}
