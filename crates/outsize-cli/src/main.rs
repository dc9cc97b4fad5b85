//! The `outsize` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    outsize_cli::main(std::env::args_os()).into()
}
