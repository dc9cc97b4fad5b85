//! Streams ordinary host memory through a GPU. `bench/streaming.py` runs this beside its peers.
//!
//! Each line of output is a JSON object. The arguments are `link BYTES` or `matmul SIDE BUDGET`.

use std::time::Instant;

use outsize::{Array, Config, DType, Device, Result, Rng, stats};

const GPU: Device = Device::Cuda(0);
const RUNS: usize = 3;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let number = |position: usize| arguments[position].parse().expect("a whole number");
    match arguments.first().map(String::as_str) {
        Some("link") => link(number(1)),
        Some("matmul") => matmul(number(1), number(2)),
        _ => {
            eprintln!("run bench/streaming.py, which passes the arguments");
            Ok(())
        }
    }
}

fn on_cpu<R>(work: impl FnOnce() -> Result<R>) -> Result<R> {
    let _in_force = Config::new().device(Device::Cpu).apply()?;
    work()
}

/// Random numbers in a `Vec`, as a user's own data would be.
fn ordinary(seed: u64, shape: &[usize]) -> Result<Array> {
    let values =
        on_cpu(|| Rng::new(seed).uniform(-1.0, 1.0, shape, DType::Float32)?.to_vec::<f32>())?;
    Array::from_vec(values, shape)
}

/// Sums an array under a budget that holds an eighth of it.
fn link(bytes: usize) -> Result<()> {
    let x = ordinary(1, &[bytes / 4])?;
    let total = || x.abs()?.sum(..)?.item::<f32>();
    let expected = on_cpu(total)?;
    let _in_force = Config::new().device(GPU).device_memory(bytes / 8).apply()?;
    for _ in 0..=RUNS {
        let (before, begun) = (stats().bytes_uploaded, Instant::now());
        let right = (total()? / expected - 1.0).abs() < 1e-6;
        let rate = (stats().bytes_uploaded - before) as f64 / begun.elapsed().as_secs_f64();
        println!(r#"{{"rate": {rate}, "right": {right}}}"#);
    }
    Ok(())
}

fn matmul(side: usize, budget: usize) -> Result<()> {
    let (a, b) = (ordinary(1, &[side, side])?, ordinary(2, &[side, side])?);
    let _in_force = Config::new().device(GPU).device_memory(budget).apply()?;
    println!(r#"{{"event": "context"}}"#);
    // The driver reads what the context takes, and then says to go on.
    std::io::stdin().lines().next();

    for _ in 0..RUNS {
        let (before, begun) = (stats(), Instant::now());
        let product = a.matmul(&b)?.eval()?;
        let (seconds, after) = (begun.elapsed().as_secs_f64(), stats());
        let (up, down) = (
            after.bytes_uploaded - before.bytes_uploaded,
            after.bytes_downloaded - before.bytes_downloaded,
        );
        let right = on_cpu(|| is_product(&product, &a, &b))?;
        println!(r#"{{"seconds": {seconds}, "up": {up}, "down": {down}, "right": {right}}}"#);
    }
    Ok(())
}

/// Freivalds's check in float64: every element of `c` enters `c @ v`, which must be `a @ (b @ v)`.
fn is_product(c: &Array, a: &Array, b: &Array) -> Result<bool> {
    let side = c.shape()[1];
    let v = Rng::new(3).uniform(1.0, 2.0, &[side], DType::Float64)?.eval()?;
    let error = c.matmul(&v)?.subtract(a.matmul(&b.matmul(&v)?.eval()?)?)?.abs()?.max(..)?;
    // A typical element is sqrt(side) / 3, so one that is wrong by a few percent shows.
    Ok(error.item::<f64>()? < (side as f64).sqrt() / 100.0)
}
