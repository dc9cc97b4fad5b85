//! The `outsize` command, run as a user runs it.

mod budgets;
mod files;
mod kernels;
mod language;
mod limits;
mod mistakes;
mod output;
mod reports;
mod trouble;
mod verdicts;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

fn outsize(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_outsize"));
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn feed(command: &mut Command, input: &[u8]) -> Output {
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap()
}

fn eval(program: &str) -> Output {
    feed(&mut outsize(&["eval", "-"]), program.as_bytes())
}

fn eval_in(folder: impl AsRef<Path>, arguments: &[&str]) -> Output {
    outsize(&["eval"]).args(arguments).current_dir(folder).output().unwrap()
}

/// The stdout of a command that succeeded.
#[track_caller]
fn printed(output: Output) -> String {
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && stderr.is_empty(), "{}: {stderr}", output.status);
    String::from_utf8(output.stdout).unwrap().trim_end().into()
}

/// The stderr of a command that failed, which must mention `cause`.
#[track_caller]
fn refused(output: Output, cause: &str) -> String {
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(stderr.starts_with("error: ") && stderr.contains(cause), "no '{cause}' in: {stderr}");
    assert_eq!((output.status.code(), output.stdout), (Some(2), Vec::new()), "{stderr}");
    stderr
}
