//! The `outsize` command.

mod bench;
mod binding;
mod builtins;
mod devices;
mod diagnostic;
mod eval;
mod explanation;
mod interpreter;
mod json;
mod kernel;
mod number;
mod outcome;
mod process;
mod progress;
mod settings;
mod syntax;
mod value;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use process::Failure;
use settings::Settings;

/// Array maths of any size, on the CPU or a GPU.
#[derive(Parser)]
#[command(name = "outsize", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    #[command(flatten)]
    settings: Settings,
}

#[derive(Subcommand)]
enum Command {
    Eval(eval::Eval),
    Devices(devices::Devices),
    Bench(bench::Bench),
    Check(kernel::Check),
    Launch(kernel::Launch),
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    process::supervise(|| cli.run())
}

impl Cli {
    fn run(self) -> Result<ExitCode, Failure> {
        let config = self.settings.config();
        match self.command {
            Command::Eval(eval) => eval.run(&progress::shown(config)),
            Command::Bench(bench) => bench.run(&config),
            Command::Devices(devices) => devices.run(&config),
            Command::Launch(launch) => launch.run(&progress::shown(config)),
            Command::Check(check) => return check.run(progress::shown(config)),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}
