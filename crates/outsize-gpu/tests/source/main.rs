//! The front end for users' .cu files. These tests need NVRTC but no GPU.

mod errors;
mod headers;
mod host_code;
mod names;
mod signatures;
mod targets;

use std::io::{self, Write};
use std::{env, thread};

use outsize_core::ErrorKind;
use outsize_gpu::source::{Compiled, Source, Target, compile};

/// Leaves the test, by name, if `$source` does not compile for want of a library or a header.
#[macro_export]
macro_rules! need {
    () => {
        $crate::need!("__global__ void k() {}")
    };
    ($source:expr) => {
        if $crate::is_skipped($source) {
            return;
        }
    };
}

fn is_skipped(text: &str) -> bool {
    let Err(error) = compile(&source(text), None, Target::Check) else { return false };
    let is_wanting = error.kind() == ErrorKind::Device || error.to_string().contains("pip install");
    assert!(is_wanting && env::var_os("OUTSIZE_TEST_REQUIRE").is_none(), "{error}");
    // Past the test harness's capture of output.
    let test = thread::current().name().unwrap_or_default().to_owned();
    writeln!(io::stderr(), "skipped: {test}, for want of NVRTC or NVIDIA's headers").is_ok()
}

fn source(text: &str) -> Source {
    Source { name: "post.cu".into(), text: text.into(), ..Source::default() }
}

fn with_options(text: &str, options: &[&str]) -> Source {
    Source { options: options.iter().map(|&option| option.into()).collect(), ..source(text) }
}

#[track_caller]
fn build(source: &Source, kernel: Option<&str>) -> Compiled {
    match compile(source, kernel, Target::Check) {
        Ok(compiled) => compiled,
        Err(error) => panic!("{error}"),
    }
}

#[track_caller]
fn accepted(text: &str) -> Compiled {
    build(&source(text), None)
}

#[track_caller]
fn refusal(source: &Source, kernel: Option<&str>) -> String {
    let error = compile(source, kernel, Target::Check).map(|compiled| compiled.name).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Value, "{error}");
    error.to_string()
}

#[track_caller]
fn refused(text: &str) -> String {
    refusal(&source(text), None)
}

fn ptx(compiled: &Compiled) -> &str {
    str::from_utf8(&compiled.image).unwrap()
}

/// The file, line and column of the first instruction that holds `operand`.
#[track_caller]
fn place_of(compiled: &Compiled, operand: &str) -> (Option<String>, usize, usize) {
    let (before, _) = ptx(compiled).split_once(operand).unwrap();
    let numbers = before.rsplit_once(".loc\t").unwrap().1.split_whitespace();
    let numbers: Vec<_> = numbers.take(3).map(|number| number.parse().unwrap()).collect();
    let (_, file) = ptx(compiled).split_once(&format!(".file\t{} \"", numbers[0])).unwrap();
    (compiled.users_file(file.split('"').next().unwrap()), numbers[1], numbers[2])
}
