//! A broken driver or cache changes no result, and costs at most one notice.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use crate::{outsize, printed};

/// On one thread, any GPU would repay its start.
const HEAVY: &str =
    "x = arange(2**25) / 2**25; sum(int64(round(cos(x)**2.0001 + sin(x)**2.0001 + x**(x + 1e9))))";

fn heavy(cache: &Path) -> Command {
    let mut command = outsize(&["eval", HEAVY, "--device", "auto"]);
    command.env("OUTSIZE_CACHE_DIR", cache).env("RAYON_NUM_THREADS", "1");
    command
}

/// Returns the notice, if there was one.
fn assert_right(child: Child) -> String {
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert!(output.status.success() && stderr.lines().count() <= 1, "{stderr}");
    assert_eq!(stdout, "33554432\n");
    stderr
}

fn entries(cache: &Path) -> Vec<PathBuf> {
    let within = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    within(cache).flat_map(|folder| within(&folder)).collect()
}

#[test]
fn the_cache_may_be_raced_for_damaged_or_unwritable() {
    let folder = tempfile::tempdir().unwrap();
    let cache = folder.path();
    // Explaining measures the CPU, even with no GPU.
    let both = |cache: &Path| {
        let explaining = [(); 2].map(|()| heavy(cache).arg("--explain").spawn().unwrap());
        for child in [(); 2].map(|()| heavy(cache).spawn().unwrap()) {
            assert_right(child);
        }
        for child in explaining {
            let text = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
            assert!(
                text.lines().any(|line| line.starts_with("    cpu") && !line.contains("guess")),
                "{text}"
            );
        }
    };
    both(cache);
    let filled = entries(cache);
    assert!(!filled.is_empty() && filled.iter().all(|path| path.file_name().unwrap().len() == 64));

    let damaged = |path: &PathBuf| fs::read(path).unwrap().starts_with(b"damaged");
    for path in &filled {
        fs::write(path, [b"damaged", &fs::read(path).unwrap()[7..]].concat()).unwrap();
    }
    both(cache);
    assert!(!filled.iter().all(damaged));
    // Not even root can make a folder in a file.
    both(&filled[0]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_broken_driver_leaves_the_work_to_the_cpu() {
    for (source, cause) in
        [(None, "does not load"), (Some("int cuInit(int flags) { return 999; }"), "lacks cu")]
    {
        let folder = tempfile::tempdir().unwrap();
        let library = folder.path().join("library");
        fs::write(&library, "not a library").unwrap();
        if let Some(source) = source {
            let mut compiler = Command::new("cc");
            compiler
                .args(["-shared", "-x", "c", "-", "-o"])
                .arg(&library)
                .stdin(std::process::Stdio::piped());
            printed(crate::feed(&mut compiler, source.as_bytes()));
        }
        for name in [
            "libcuda.so",
            "libcuda.so.1",
            "libOpenCL.so",
            "libOpenCL.so.1",
            "libnvidia-opencl.so.1",
        ] {
            fs::copy(&library, folder.path().join(name)).unwrap();
        }
        let notice = assert_right(
            heavy(folder.path()).env("LD_LIBRARY_PATH", folder.path()).spawn().unwrap(),
        );
        assert!(notice.contains(cause) && notice.contains("reinstall"), "{notice}");
        let listed =
            printed(outsize(&["devices"]).env("LD_LIBRARY_PATH", folder.path()).output().unwrap());
        assert_eq!(listed.matches("cannot be used").count(), 2, "{listed}");
    }
}
