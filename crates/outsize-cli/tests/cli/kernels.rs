//! `outsize check` and `outsize launch`.

use std::fs;
use std::io::{self, Write};
use std::process::{Command, Output};
use std::sync::LazyLock;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{outsize, printed, refused};

const SOURCE: &str = r#"__global__ void scale(const float *x, float *y, float by, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = by * x[i];
}
template <class T> __global__ void keep(T *x, T *y) {}
template <class T> __global__ void put(T *y, T value) { *y = value; }
struct Pair { short a; int b; };
struct Line { float slope; Pair pair; double offset; };
__global__ void add(double *y, Line line) { *y = line.slope + line.pair.b + line.offset; }
#ifdef WORD
__global__ void say(int *y) { printf("%s\n", WORD); *y = NUMBER; }
#endif
"#;
const SCALE: &str = "k.cu --kernel scale";

pub fn has_nvrtc() -> bool {
    static HAS_NVRTC: LazyLock<bool> = LazyLock::new(|| {
        let output = Folder::make().run(&format!("check {SCALE} --threads 1"));
        let why = String::from_utf8_lossy(&output.stderr);
        let is_absent = output.status.code() == Some(2) && why.contains("nvidia-cuda-nvrtc");
        if is_absent {
            assert!(std::env::var_os("OUTSIZE_TEST_REQUIRE").is_none(), "{why}");
            let _ = io::stderr().write_all(format!("skipped: check and launch: {why}").as_bytes());
        }
        !is_absent
    });
    *HAS_NVRTC
}

/// A folder with `k.cu`, to run the command in.
struct Folder(TempDir);

impl Folder {
    /// `None` if there is no compiler.
    fn new() -> Option<Self> {
        has_nvrtc().then(Self::make)
    }

    fn make() -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("k.cu"), SOURCE).unwrap();
        Self(folder)
    }

    /// `line` is split at its spaces. It runs in the simulator unless it names another device.
    fn command(&self, line: &str) -> Command {
        let mut command = outsize(&line.split_whitespace().collect::<Vec<_>>());
        command.current_dir(&self.0).env("OUTSIZE_DEVICE", "cpu");
        command
    }

    fn run(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    /// The results of one thread of a kernel.
    fn results(&self, kernel: &str, arguments: &str) -> Value {
        let line = format!("launch k.cu --kernel {kernel} --grid 1 --block 1 --json {arguments}");
        serde_json::from_str(&printed(self.run(&line))).unwrap()
    }
}

/// The exit code, stdout and stderr.
fn parts(output: Output) -> (i32, String, String) {
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    (output.status.code().unwrap(), stdout, stderr)
}

#[test]
fn a_check_exits_by_what_it_found() {
    let Some(folder) = Folder::new() else { return };
    let check = |rest: &str| {
        let buffers = "in:f32[100000]=rand out:f32[100000] f32=2";
        parts(folder.run(&format!("check {SCALE} --grid 1001 --block 100 {buffers} {rest}")))
    };
    let clean = "clean: no findings in `scale` with 1001 blocks of 100 threads\n";
    // No GPU is started, so one that is absent does not matter.
    assert_eq!(check("i32=100000 --device cuda:99"), (0, clean.into(), String::new()));

    let (code, text, _) = check("i32=100001");
    assert!(code == 1 && text.starts_with("error[out-of-bounds]: "), "{text}");
    assert!(text.contains("--> k.cu:3:") && text.contains("3 |     if (i < n) y[i]"), "{text}");

    let (code, text, _) = check("i32=100000 --quick");
    assert!(code == 3 && text.starts_with("partial check of `scale`"), "{text}");
}

#[test]
fn json_is_all_that_a_check_prints() {
    let Some(folder) = Folder::new() else { return };
    let report = |rest: &str| {
        let (_, stdout, stderr) = parts(folder.run(&format!("check {SCALE} --json {rest}")));
        (serde_json::from_str::<Value>(&stdout).unwrap(), stderr)
    };
    let (overrun, notice) = report("--threads 1031 in:f32[1031]=rand out:f32[1031] 2 1032");
    let first = &overrun["findings"][0];
    assert_eq!(
        [&first["kind"], &first["file"], &first["line"]],
        [&json!("out-of-bounds"), &json!("k.cu"), &json!(3)]
    );
    assert!(first["message"].as_str().unwrap().ends_with(first["help"].as_str().unwrap()));
    assert_eq!((&overrun["block"], &first["related_lines"]), (&json!([64, 1, 1]), &json!([])));
    assert!(notice.contains("chose --grid 17 --block 64, with 57 spare"), "{notice}");

    let (illegal, _) = report("--grid 1 --block 2048 in:f32[1]=rand out:f32[1] 2 1");
    let first = &illegal["findings"][0];
    assert_eq!(
        [&illegal["complete"], &first["kind"], &first["line"]],
        [&json!(false), &json!("launch-limit"), &Value::Null]
    );
    assert!(first["message"].as_str().unwrap().contains("--grid 8 --block 256"), "{first}");
}

#[test]
fn results_are_printed_under_their_names_or_saved() {
    let Some(folder) = Folder::new() else { return };
    let launch = format!("launch {SCALE} --grid 1 --block 3");
    let text = printed(folder.run(&format!("{launch} in:f32[3]=arange out:f32[3] f32=-2.5 i32=3")));
    assert_eq!(text, "y:\n[-0.  -2.5 -5. ]");

    assert_eq!(
        printed(folder.run(&format!("{launch} in:f32[3]=2.5 out:f32[3] -2 3 -o a.npy"))),
        ""
    );
    let text = printed(folder.run(&format!("{launch} in:a.npy inout:a.npy 2 1")));
    assert_eq!(text, "y:\n[-10.  -5.  -5.]");
    assert_eq!(printed(folder.run("eval a a=a.npy")), "[-5. -5. -5.]");

    let two = "launch k.cu --kernel keep<int> --grid 1 --block 1 inout:i32[2]=ones inout:i32[1]=7";
    assert_eq!(printed(folder.run(two)), "x:\n[1 1]\ny:\n[7]");
    refused(folder.run(&format!("{two} -o b.npy")), "results are x, y, and b.npy holds one");
    printed(folder.run(&format!("{two} -o both.mat")));
    assert_eq!(printed(folder.run(&format!("{launch} in:a.npy inout:a.npy 2 1 -o y.npz"))), "");
    assert_eq!(printed(folder.run("eval x+y[:2] x=both.mat:x y=y.npz:y")), "[[-9. -4.]]");
    refused(folder.run(&format!("{two} --result z")), "no result 'z'");
    assert!(!folder.0.path().join("b.npy").exists());
    printed(folder.run(&format!("{two} -o b.npy --result y")));
    assert_eq!(printed(folder.run("eval b b=b.npy")), "[7]");
}

#[test]
fn scalars_and_structs_arrive_as_written() {
    let Some(folder) = Folder::new() else { return };
    for (kernel, arguments, expected) in [
        ("put<int>", "out:int32[] i32=-0x10", json!(-16)),
        ("put<size_t>", "out:u64[] uint64=18_446_744_073_709_551_615", json!(u64::MAX)),
        ("put<short>", "out:i16[1,1] i16=1e3", json!([[1000]])),
        ("put<float>", "out:f32[] f32=-inf", json!("-inf")),
        ("put<float>", "out:f32[] 2.5f", json!(2.5)),
        ("put<bool>", "out:bool[] bool=true", json!(true)),
        ("put<double2>", "out:c128[] c128=1-2j", json!([1.0, -2.0])),
        ("add", "out:f64[] {f32=0.5,{i16=9,i32=20},f64=300}", json!(320.5)),
    ] {
        assert_eq!(folder.results(kernel, arguments)["data"], expected, "{arguments}");
    }
}

#[test]
fn random_fills_are_seeded_distinct_and_in_range() {
    let Some(folder) = Folder::new() else { return };
    for (dtype, element, range) in [("f32", "float", 0.0..=0.9999999), ("i32", "int", 0.0..=255.0)]
    {
        let buffers = format!("inout:{dtype}[5000]=rand ").repeat(2);
        let draw = || folder.results(&format!("keep<{element}>"), &buffers);
        let both = draw();
        assert!(both == draw() && both[0] != both[1]);
        let values = both[1]["data"].as_array().unwrap().iter().map(|it| it.as_f64().unwrap());
        let (least, most) = values.fold((1e9, -1e9), |(a, b), it: f64| (it.min(a), it.max(b)));
        assert!(range.contains(&least) && range.contains(&most), "{least} to {most}");
        assert!(most - least > 0.997 * range.end(), "{least} to {most}");
    }
}

#[test]
fn each_mistake_in_an_argument_is_explained() {
    let folder = Folder::make();
    for (argument, cause) in [
        ("in:f32[4]", "needs a fill"),
        ("out:f32[4]=zeros", "write inout:f32[4]=zeros"),
        ("out:y.npy", "save it with -o"),
        ("input:f32[4]=rand", "'input' is not in, out or inout"),
        ("f32[4]=rand", "must begin with in:"),
        ("in:f32=rand", "needs a shape"),
        ("in:f32[4=rand", "must end with ]"),
        ("in:f33[4]=rand", "'f33' is not a dtype"),
        ("in:f32[-4]=rand", "'-4' is not a whole number"),
        ("in:f32[4]=random", "'random' is not a fill"),
        ("in:i32[4]=2.5", "not a whole number"),
        ("out:f32[4000000000,4000000000]", "too large"),
        ("in:absent.npy", "cannot read absent.npy"),
        ("in:", "nothing follows"),
        ("i32=2147483648", "out of bounds for int32"),
        ("i32=ten", "'ten' is not a number"),
        ("ten", "neither a buffer nor a scalar"),
        ("{f32=1", "must end with }"),
        ("{1,2}", "with a type"),
        (&("{".repeat(9999) + &"}".repeat(9999)), "nested only 32 deep"),
    ] {
        let text = refused(folder.run(&format!("check {SCALE} --threads 1 {argument}")), cause);
        assert!(text.contains(argument), "{text}");
    }
}

#[test]
fn mistakes_in_the_options_and_the_file_are_explained() {
    let folder = Folder::make();
    fs::write(folder.0.path().join("k.cubin"), b"\x7fELF\0\0\x01").unwrap();
    for (rest, cause) in [
        ("k.cu", "--threads"),
        ("k.cu --grid 1", "--block"),
        ("k.cu --threads 1 --grid 1 --block 1", "cannot be used with"),
        ("k.cu --threads 16x16", "write X, X,Y or X,Y,Z"),
        ("k.cu --threads 1,2,3,4", "one to three numbers"),
        ("k.cu --threads 99999999999999999999", "too large"),
        ("k.cu --threads 1 --shared lots", "not a size"),
        ("k.cu --threads 1 --device cuda:99", "cuda:99 is not available"),
        ("k.cu --threads 1 -o y.xlsx", "no format has the extension"),
        ("absent.cu --threads 1", "cannot read absent.cu"),
        ("k.cubin --threads 1", "not CUDA source or PTX"),
    ] {
        refused(folder.run(&format!("launch {rest}")), cause);
    }
}

#[test]
fn what_a_kernel_prints_comes_first_but_never_among_json() {
    let Some(folder) = Folder::new() else { return };
    let say = "launch k.cu --kernel say --grid 1 --block 1 -DWORD=\"hi\" -X -DNUMBER=4 out:i32[1]";
    let timed = printed(folder.run(&format!("{say} --time")));
    assert!(timed.starts_with("hi\ny:\n[4]\ncopy in "), "{timed}");
    assert!(timed.contains("not a GPU's") && timed.contains("thread-instructions per second"));

    let (_, stdout, stderr) = parts(folder.run(&format!("{say} --time --json")));
    assert_eq!(stdout, "{\"shape\": [1], \"dtype\": \"int32\", \"data\": [4]}\n");
    assert!(stderr.starts_with("hi\ncopy in "), "{stderr}");
}

#[test]
#[cfg(unix)]
fn a_fault_gives_a_command_that_finds_it() {
    let Some(folder) = Folder::new() else { return };
    let launch = format!("launch {SCALE} --threads 8 -DWHO=it's in:f32[4]=rand out:f32[8] 2 8");
    let (code, stdout, stderr) = parts(folder.run(&launch));
    assert!(code == 2 && stdout.is_empty() && stderr.contains("error[out-of-bounds]"), "{stderr}");

    let command = stderr.lines().last().unwrap().trim().strip_prefix("outsize").unwrap();
    assert!(command.starts_with(" check k.cu --kernel scale --grid 1 --block 8 "), "{command}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("\"$0\" {command}"), env!("CARGO_BIN_EXE_outsize")]);
    let (code, stdout, _) = parts(shell.current_dir(&folder.0).output().unwrap());
    assert!(code == 1 && stdout.starts_with("error[out-of-bounds]"), "{stdout}");
}

#[test]
fn the_simulator_is_announced_when_there_is_no_gpu() {
    let Some(folder) = Folder::new() else { return };
    let line = format!("launch {SCALE} --threads 2 --device auto in:f32[2]=ones out:f32[2] 3 2");
    let output = folder.command(&line).env("CUDA_VISIBLE_DEVICES", "").output().unwrap();
    let (code, stdout, stderr) = parts(output);
    assert_eq!((code, &stdout[..]), (0, "y:\n[3. 3.]\n"));
    assert!(
        stderr.contains("runs in the simulator") && stderr.contains("an exact fit"),
        "{stderr}"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn the_driver_is_called_by_its_rules() {
    let Some(folder) = Folder::new() else { return };
    let path = folder.0.path();
    fs::write(path.join("driver.c"), include_str!("driver.c")).unwrap();
    let mut compiler = Command::new("cc");
    compiler.args(["-shared", "-fPIC", "driver.c", "-o", "libcuda.so.1"]).current_dir(path);
    printed(compiler.output().unwrap());
    std::os::unix::fs::symlink("libcuda.so.1", path.join("libcuda.so")).unwrap();
    printed(folder.run("eval arange(50000,dtype=float32) -o x.npy"));
    let launch = |rest: &str| {
        let mut command = folder.command(&format!("launch {rest} --device cuda"));
        parts(command.env("LD_LIBRARY_PATH", path).env("OUTSIZE_CACHE_DIR", path).output().unwrap())
    };

    let rest = "--threads 50000 --shared 64KiB in:x.npy out:f32[50000] 2 49999 -o y.npy";
    let (code, stdout, stderr) = launch(&format!("{SCALE} {rest}"));
    assert_eq!((code, &stdout[..]), (0, "launched 80,1,1 of 625,1,1\n"), "{stderr}");
    assert_eq!(printed(folder.run("eval y[-3:] y=y.npy")), "[99994. 99996.     0.]");

    let (code, stdout, stderr) =
        launch(&format!("{SCALE} --grid 2,3,4 --block 5,6,7 null null 1 1"));
    assert_eq!((code, &stdout[..]), (2, "launched 2,3,4 of 5,6,7\n"));
    let cause = "`scale` faulted on cuda:0: the driver's words (CUDA_ERROR_ILLEGAL_ADDRESS)";
    let command = "  outsize check k.cu --kernel scale --grid 2,3,4 --block 5,6,7 null null 1 1\n";
    assert!(stderr.contains(cause) && stderr.ends_with(command), "{stderr}");

    let too_new = ".version 99.0\n.target sm_80\n.address_size 64\n.visible .entry k() { ret; }";
    fs::write(path.join("k.ptx"), too_new).unwrap();
    let (code, _, stderr) = launch("k.ptx --threads 1");
    assert!(code == 2 && stderr.contains("INVALID_PTX)\nptxas: unsupported .version"), "{stderr}");
}
