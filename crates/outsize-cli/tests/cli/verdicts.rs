//! The kernels in `tests/kernels`, whose verdicts are model-labelled, under `check` and `launch`.
//!
//! | A comment | Says |
//! |---|---|
//! | `//@ KERNEL ARGUMENTS` | A case begins. |
//! | `//~ KIND` | Its first finding is of this kind, on one of the lines so marked, or on no line if the mark stands alone. |
//! | `//= TEXT` | The finding's message holds this; or, if it is sound, what `launch --json` prints. |
//! | `//% BOUND` | A GPU's results may differ by so much, times the greater of 1 and the value. Otherwise they are equal. |

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Output;
use std::{fs, thread};

use serde_json::Value;

use super::kernels::has_nvrtc;
use super::outsize;

#[derive(Default)]
struct Case {
    file: PathBuf,
    words: Vec<String>,
    kind: Option<String>,
    lines: Vec<Option<u64>>,
    text: String,
    bound: f64,
}

impl Case {
    fn run(&self, command: &[&str]) -> Output {
        outsize(command).arg(&self.file).arg("--kernel").args(&self.words).output().unwrap()
    }

    fn check(&self) -> (Option<i32>, Value) {
        let output = self.run(&["check", "--json"]);
        let errors = String::from_utf8_lossy(&output.stderr);
        (output.status.code(), serde_json::from_slice(&output.stdout).unwrap_or(errors.into()))
    }

    fn launch(&self, device: &str) -> Result<String, String> {
        let output = self.run(&["launch", "--json", "--device", device]);
        let [printed, errors] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        if output.status.success() { Ok(errors + &printed) } else { Err(errors) }
    }
}

fn cases(folder: &str) -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for file in
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/kernels").join(folder).read_dir().unwrap()
    {
        let file = file.unwrap().path();
        for (number, line) in (1..).zip(fs::read_to_string(&file).unwrap().lines()) {
            if let Some(words) = line.strip_prefix("//@ ") {
                let words = words.split(' ').map(String::from).collect();
                cases.push(Case { file: file.clone(), words, ..Case::default() });
            } else if let Some(text) = line.strip_prefix("//= ") {
                cases.last_mut().unwrap().text = text.into();
            } else if let Some(bound) = line.strip_prefix("//% ") {
                cases.last_mut().unwrap().bound = bound.parse().unwrap();
            } else if let Some((code, kind)) = line.split_once("//~ ") {
                let case = cases.last_mut().unwrap();
                case.kind = Some(kind.into());
                case.lines.push((!code.is_empty()).then_some(number));
            }
        }
    }
    assert!(!cases.is_empty());
    cases
}

/// Fails with all the complaints.
fn judge_all(folder: &str, judge: fn(&Case) -> Result<(), String>) {
    let cases = cases(folder);
    let complain = |case: &Case| {
        judge(case).err().map(|why| format!("{} {}: {why}\n", case.file.display(), case.words[0]))
    };
    let complaints: String = thread::scope(|scope| {
        let parts = cases.chunks(cases.len().div_ceil(4));
        let judges: Vec<_> = parts
            .map(|part| scope.spawn(move || part.iter().filter_map(complain).collect::<String>()))
            .collect();
        judges.into_iter().map(|judge| judge.join().unwrap()).collect()
    });
    assert!(complaints.is_empty(), "{complaints}");
}

#[test]
fn each_faulty_kernel_gets_its_kind_first_and_its_line() {
    if !has_nvrtc() {
        return;
    }
    judge_all("faulty", |case| {
        let (code, report) = case.check();
        let first = &report["findings"][0];
        let is_right = code == Some(1)
            && first["kind"].as_str() == case.kind.as_deref()
            && case.lines.contains(&first["line"].as_u64())
            && first["message"].as_str().is_some_and(|message| message.contains(&case.text));
        if is_right { Ok(()) } else { Err(report.to_string()) }
    });
}

#[test]
fn sound_kernels_get_no_finding_and_compute_what_they_should() {
    if !has_nvrtc() {
        return;
    }
    judge_all("sound", |case| match case.check() {
        (Some(0), report) if report["complete"] == true => {
            let printed = case.launch("cpu")?;
            if printed.replace(", ", ",").replace("\": ", "\":").contains(&case.text) {
                Ok(())
            } else {
                Err(printed)
            }
        }
        (_, report) => Err(report.to_string()),
    });
}

/// Whether two results of `launch --json` agree.
fn agree(a: &Value, b: &Value, bound: f64) -> bool {
    match (a, b) {
        (Value::Object(_), _) => agree(&a["data"], &b["data"], bound),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agree(a, b, bound))
        }
        _ => {
            a == b
                || a.as_f64()
                    .zip(b.as_f64())
                    .is_some_and(|(a, b)| (a - b).abs() < bound * a.abs().max(1.0))
        }
    }
}

#[test]
fn the_simulator_gives_sound_kernels_the_results_of_a_gpu() {
    let is_usable = |device: &outsize::DeviceInfo| {
        device.id == outsize::Device::Cuda(0) && device.problem.is_none()
    };
    if !outsize::devices().iter().any(is_usable) {
        let _ = io::stderr().write_all(
            b"skipped: comparing the simulator's results with a GPU's, for want of one\n",
        );
        return;
    }
    judge_all("sound", |case| {
        let results = |device| {
            let printed = case.launch(device)?;
            serde_json::from_str(printed.lines().last().unwrap_or_default())
                .map_err(|why| format!("{why}: {printed}"))
        };
        let (simulated, real): (Value, Value) = (results("cpu")?, results("cuda")?);
        if agree(&simulated, &real, case.bound) {
            Ok(())
        } else {
            Err(format!("{simulated}, but {real}"))
        }
    });
}
