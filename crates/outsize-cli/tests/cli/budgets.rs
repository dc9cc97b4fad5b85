//! Budgets, spilling, and what is left when a large job is stopped.

use std::fs;

use crate::{eval_in, outsize, printed, refused};

/// Stores 80 MB.
const SPILLS: &str = "x = cumsum(ones(10**7, dtype=int64)); x[-1] + max(x)";

#[test]
fn a_job_larger_than_its_budget_spills_and_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let flags = [SPILLS, "--memory", "4MiB", "--device-memory=4m", "--spill-dir", "."];
    assert_eq!(printed(eval_in(&folder, &flags)), "20000000");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn json_is_printed_a_page_at_a_time() {
    let flags = ["arange(600000).reshape(2, -1)", "--json", "--memory=1m", "--device-memory=1m"];
    let json: serde_json::Value = serde_json::from_str(&printed(eval_in(".", &flags))).unwrap();
    let rows = json["data"].as_array().unwrap().iter().flat_map(|row| row.as_array().unwrap());
    assert!(rows.map(|number| number.as_u64().unwrap()).eq(0..600_000));
}

#[test]
fn bad_settings_are_named() {
    refused(eval_in(".", &["1", "--memory", "lots"]), "'lots' is not a size");
    refused(eval_in(".", &["1", "--device-memory", "0"]), "less than one byte");
    refused(
        eval_in(".", &["1", "--spill-dir", "absent"]),
        "cannot spill to absent: there is no such",
    );
    for name in ["OUTSIZE_MEMORY", "OUTSIZE_DEVICE_MEMORY", "OUTSIZE_TILE_LIMIT"] {
        refused(outsize(&["eval", "1"]).env(name, "8 gigs").output().unwrap(), name);
    }
    let overridden = outsize(&["eval", "1", "--memory=1g"]).env("OUTSIZE_MEMORY", "?").output();
    assert_eq!(printed(overridden.unwrap()), "1");
}

#[cfg(unix)]
#[test]
fn what_cannot_fit_on_disk_is_refused_before_any_work() {
    let folder = tempfile::tempdir().unwrap();
    // The sum would take years.
    let program = "cumsum(ones(10**15, dtype=int8) + sum(ones(10**18, dtype=int8)))";
    for arguments in [&[program][..], &[program, "-o", "a.npy"]] {
        let message = refused(eval_in(&folder, arguments), "7.1 PiB");
        assert!(message.contains("free"), "{message}");
    }
    let last_of_many = "x = cumsum(ones(9) + sum(ones(10**18, dtype=int8))); \
                        concat([x, x, x, x, x, x, x, x, x, cumsum(ones(10**15))[:9]])";
    refused(eval_in(&folder, &[last_of_many]), "7.1 PiB");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[cfg(target_os = "linux")]
mod linux {
    use std::io::Read;
    use std::path::{Path, PathBuf};
    use std::process::{Child, Command, Stdio};
    use std::thread::sleep;
    use std::time::Duration;

    use super::*;

    const ENDLESS: &str = "sum(ones(10**18, dtype=int8))";

    fn signal(child: &Child, name: &str) {
        let kill = format!("kill -{name} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Waits until a process has so many files of a folder open, named or not.
    fn wait_until_open(child: &mut Child, folder: &Path, count: usize) {
        let (handles, folder) =
            (format!("/proc/{}/fd", child.id()), folder.canonicalize().unwrap());
        let target = |entry: fs::DirEntry| fs::read_link(entry.path()).ok();
        let open = || -> Vec<PathBuf> {
            fs::read_dir(&handles).unwrap().flatten().filter_map(target).collect()
        };
        while open().iter().filter(|path| path.starts_with(&folder)).count() < count {
            assert_eq!(child.try_wait().unwrap(), None);
            sleep(Duration::from_millis(5));
        }
    }

    #[test]
    fn no_signal_leaves_a_file_or_harms_the_old_one() {
        let folder = tempfile::tempdir().unwrap();
        printed(eval_in(&folder, &["arange(3)", "-o", "a.npy"]));
        let program = format!("x = zeros(10**7); x[0] = 1; x + {ENDLESS}");
        for (name, code) in [("INT", Some(130)), ("TERM", Some(143)), ("KILL", None)] {
            let flags = ["--memory=4m", "--device-memory=4m", "--spill-dir=.", "-o", "a.npy"];
            let mut child =
                outsize(&["eval", &program]).args(flags).current_dir(&folder).spawn().unwrap();
            wait_until_open(&mut child, folder.path(), 2);
            signal(&child, name);
            assert_eq!(child.wait().unwrap().code(), code);
            assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
            assert_eq!(printed(eval_in(&folder, &["a", "a=a.npy"])), "[0 1 2]");
        }
    }

    #[test]
    fn ctrl_c_is_clean_while_a_driver_is_loading() {
        for milliseconds in 0..12 {
            let folder = tempfile::tempdir().unwrap();
            let mut child =
                outsize(&["eval", ENDLESS, "-o", "a.npy"]).current_dir(&folder).spawn().unwrap();
            wait_until_open(&mut child, folder.path(), 1);
            sleep(Duration::from_millis(milliseconds));
            signal(&child, "INT");
            assert_eq!(child.wait().unwrap().code(), Some(130));
        }
    }

    #[test]
    fn a_spill_that_the_disk_refuses_is_an_error() {
        let script = format!("ulimit -f 64; exec \"$0\" eval '{SPILLS}' --memory 4m --device cpu");
        let output =
            Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_outsize")]).output();
        refused(output.unwrap(), "cannot spill");
    }

    #[test]
    fn more_files_can_be_used_than_may_be_open() {
        let folder = tempfile::tempdir().unwrap();
        printed(eval_in(&folder, &["ones(10**4)", "-o", "a.npy"]));
        let names: Vec<_> = (0..100).map(|number| format!("a{number}")).collect();
        let (program, files) = (names.join(" + "), names.join("=a.npy "));
        let script =
            format!("ulimit -n 64; exec \"$0\" eval 'sum({program})' {files}=a.npy --device cpu");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_outsize")]).current_dir(&folder);
        assert_eq!(printed(shell.output().unwrap()), "1000000.0");
    }

    #[test]
    fn resident_memory_stays_near_the_budget() {
        let folder = tempfile::tempdir().unwrap();
        printed(eval_in(&folder, &["random((6000, 7000))", "-o", "a.npy"]));
        // The result is more than a pipe holds, so the process waits once it has been computed.
        let program = "d = (a - mean(a, axis=0)) / std(a, axis=0); cumsum(d.T, axis=1) @ a[:, :64]";
        let mut command =
            outsize(&["eval", program, "a=a.npy", "--json", "--memory=32MiB", "--device=cpu"]);
        let mut child = command.current_dir(&folder).spawn().unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        assert!(child.wait_with_output().unwrap().status.success());

        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        let kibibytes: usize = peak.split_whitespace().next().unwrap().parse().unwrap();
        assert!(kibibytes * 1024 < (32 << 20) + 100_000_000, "{peak} for a file of 336 MB");
    }

    #[test]
    fn a_terminal_is_shown_the_progress_of_a_long_job() {
        use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
        let Ok(screen) = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY) else {
            return eprintln!("skipped: the progress line, since no terminal can be opened");
        };
        grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
        let name = ptsname(&screen, Vec::new()).unwrap();
        let terminal = fs::File::options().write(true).open(name.to_str().unwrap()).unwrap();
        let mut command = outsize(&["eval", ENDLESS, "--device=cpu"]);
        let mut child = command.env("TERM", "xterm").stderr(Stdio::from(terminal)).spawn().unwrap();

        let (mut screen, mut shown) = (fs::File::from(screen), String::new());
        while !shown.contains("left") {
            let mut bytes = [0; 256];
            let count = screen.read(&mut bytes).unwrap();
            shown += &String::from_utf8_lossy(&bytes[..count]);
        }
        signal(&child, "INT");
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert!(shown.contains("0%") && shown.contains("elements/s on cpu"), "{shown}");
    }
}
