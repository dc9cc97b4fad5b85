//! The compiler's options: the user's, and ours where they said nothing.

use std::path::PathBuf;

use outsize_core::Result;

use super::Target;
use crate::cuda::Nvrtc;

/// The first with `__reduce_add_sync`, and with all of half and bfloat16 arithmetic.
const SIMULATED_CAPABILITY: u32 = 80;

/// Options with a value, by their short and long names.
const VALUED: [(&str, &str); 5] = [
    ("-D", "--define-macro"),
    ("-U", "--undefine-macro"),
    ("-I", "--include-path"),
    ("-arch", "--gpu-architecture"),
    ("-std", "--std"),
];

/// NVRTC's own macros, which conditions test. The annotations must stay as they are written.
const BUILT_IN: [&str; 11] = [
    "__CUDACC__ 1",
    "__CUDACC_RTC__ 1",
    "__LP64__ 1",
    "NULL 0",
    "assert assert",
    "__has_include __has_include",
    "__global__ __global__",
    "__device__ __device__",
    "__host__ __host__",
    "__shared__ __shared__",
    "__forceinline__ __forceinline__",
];

#[derive(Default)]
pub(super) struct Options {
    pub arguments: Vec<String>,
    /// The macros that the compiler defines, as directives.
    pub predefined: String,
    /// `-D` and `-U` as directives. As options, `-DN=4` and its like would break the prelude.
    pub definitions: String,
    pub include_folders: Vec<PathBuf>,
    pub wants_cubin: bool,
    /// Whether the user asked that code with no annotation be the device's.
    pub is_device_default: bool,
}

impl Options {
    pub fn new(users: &[String], target: Target, nvrtc: &Nvrtc) -> Result<Self> {
        let (mut options, mut users) = (Self::default(), users.iter());
        let (mut architecture, mut standard) = (None, "c++17");
        while let Some(option) = users.next() {
            match split(option, &mut users) {
                ("-D", value) => {
                    let value = value.replace(['\n', '\r'], " ");
                    let (name, body) = value.split_once('=').unwrap_or((&value, "1"));
                    options.definitions += &format!("#define {name} {body}\n");
                }
                ("-U", name) => {
                    options.definitions += &format!("#undef {}\n", name.replace(['\n', '\r'], " "))
                }
                ("-I", folder) => options.include_folders.push(folder.into()),
                ("-arch", value) => architecture = Some(value).filter(|&value| value != "native"),
                ("-std", value) => standard = value,
                ("-default-device" | "--device-as-default-execution-space", _) => {
                    options.is_device_default = true
                }
                // nvcc's options for host code.
                ("-O0" | "-O1" | "-O2" | "-O3" | "-g" | "--expt-relaxed-constexpr", _) => {}
                (other, _) => options.arguments.push(other.into()),
            }
        }
        let architecture = choose_architecture(architecture, target, nvrtc)?;
        // The prelude needs C++14, and what compiled before that nearly always still does.
        let standard = if matches!(standard, "c++03" | "c++11") { "c++14" } else { standard };
        options.wants_cubin = architecture.starts_with("sm_");
        options.predefined = predefined(&architecture, standard, nvrtc);
        options.add_defaults(target);
        options.arguments.extend([format!("-arch={architecture}"), format!("-std={standard}")]);
        Ok(options)
    }

    fn add_defaults(&mut self, target: Target) {
        let has = |names: &[&str]| {
            let given = self
                .arguments
                .iter()
                .filter_map(|one| one.trim_start_matches('-').split('=').next());
            given.into_iter().any(|name| names.contains(&name))
        };
        // Contraction is the optimiser's choice, so with it the simulator and a GPU could differ.
        let exact = (!has(&["fmad", "use_fast_math"])).then_some("--fmad=false");
        let lines = match target {
            _ if has(&["G", "device-debug"]) => None,
            Target::Check => Some("-G"),
            Target::Simulate if !has(&["lineinfo", "generate-line-info"]) => Some("-lineinfo"),
            _ => None,
        };
        // What is left with no annotation is constexpr functions, methods and constants.
        let wide =
            (cfg!(target_os = "linux") && !has(&["device-int128"])).then_some("--device-int128");
        let defaults = [exact, lines, wide, Some("-default-device")];
        self.arguments.extend(defaults.into_iter().flatten().map(String::from));
    }
}

/// An option's short name and its value, which may be joined to it or be the next option.
fn split<'a>(option: &'a str, rest: &mut impl Iterator<Item = &'a String>) -> (&'a str, &'a str) {
    for (short, long) in VALUED {
        match option.strip_prefix(long).or(option.strip_prefix(short)) {
            Some("") => return (short, rest.next().map_or("", String::as_str)),
            Some(value) => return (short, value.trim_start_matches(['=', ' '])),
            None => {}
        }
    }
    (option, "")
}

fn choose_architecture(users: Option<&str>, target: Target, nvrtc: &Nvrtc) -> Result<String> {
    let own = match target {
        Target::Gpu { capability, .. } => nvrtc.target(capability)?,
        _ => format!("compute_{}", nvrtc.nearest_capability(SIMULATED_CAPABILITY)),
    };
    // Machine code is of use only to the very GPU that it is for.
    Ok(match users {
        Some(users) if users.trim_end_matches(['a', 'f']) == own => users.into(),
        Some(users) => users.replace("sm_", "compute_"),
        None => own,
    })
}

fn predefined(architecture: &str, standard: &str, nvrtc: &Nvrtc) -> String {
    let (major, minor) = nvrtc.version;
    let capability = architecture.trim_matches(|c: char| !c.is_ascii_digit());
    let year = match standard {
        "c++14" => 201402,
        "c++17" => 201703,
        _ => 202002,
    };
    let versions = [
        format!("__CUDA_ARCH__ {capability}0"),
        format!("__CUDACC_VER_MAJOR__ {major}"),
        format!("__CUDACC_VER_MINOR__ {minor}"),
        format!("CUDART_VERSION {}", major * 1000 + minor * 10),
        format!("__cplusplus {year}"),
    ];
    let definitions = BUILT_IN.map(String::from).into_iter().chain(versions);
    definitions.map(|definition| format!("#define {definition}\n")).collect()
}
