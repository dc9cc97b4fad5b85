//! The `outsize` command.

mod bench;
mod binding;
mod builtins;
mod devices;
mod diagnostic;
mod eval;
mod interpreter;
mod json;
mod number;
mod outcome;
mod process;
mod syntax;
mod value;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use outsize::{Config, Device};

use process::Failure;

/// Array maths of any size, on the CPU or a GPU.
#[derive(Parser)]
#[command(name = "outsize", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Where to compute: auto, cpu, cuda or cuda:N [default: OUTSIZE_DEVICE, or auto]
    #[arg(long, global = true)]
    device: Option<Device>,
}

#[derive(Subcommand)]
enum Command {
    Eval(eval::Eval),
    Devices(devices::Devices),
    Bench(bench::Bench),
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    process::supervise(|| cli.run())
}

impl Cli {
    fn run(self) -> Result<(), Failure> {
        let config = self.device.map_or(Config::new(), |device| Config::new().device(device));
        match self.command {
            Command::Eval(eval) => eval.run(&config),
            Command::Bench(bench) => bench.run(&config),
            // No setting applies, so that it can explain a device that is named and unusable.
            Command::Devices(devices) => devices.run(),
        }
    }
}
