//! Times sorts, look-ups, transforms and factorisations for `bench/routines.py`, its peer.
//!
//! Each line of input is an operation and its `.npy` files. The answer is the median seconds, and
//! the results are saved beside the first file as `0.npy`, `1.npy` and so on.

use std::path::Path;
use std::time::Instant;
use std::{env, io};

use outsize::linalg::{self, FactorSize, Triangle};
use outsize::{Array, Device, Result, eval, fft, load, s, save};

fn compute(operation: &str, inputs: &[Array]) -> Result<Vec<Array>> {
    let (a, b) = (&inputs[0], &inputs[inputs.len() - 1]);
    let only = match operation {
        "sort" => a.sort(-1),
        "argsort" => a.argsort(-1),
        "median" => a.median(..),
        "index" => a.slice(s![b]),
        "fft" => fft::fft(a, -1),
        "rfft" => fft::rfft(a, -1),
        "fft2" => fft::fft2(a, ..),
        "solve" => linalg::solve(a, b),
        "cholesky" => linalg::cholesky(a, Triangle::Lower),
        "svd" => return linalg::svd(a, FactorSize::Reduced).map(|svd| vec![svd.u, svd.s, svd.vh]),
        "eigh" => {
            let found = linalg::eigh(a, Triangle::Lower)?;
            return Ok(vec![found.eigenvalues, found.eigenvectors]);
        }
        _ => panic!("there is no operation '{operation}'"),
    };
    Ok(vec![only?])
}

fn main() -> Result<()> {
    let Ok(device) = env::var("OUTSIZE_DEVICE") else {
        eprintln!("run bench/routines.py, which gives the work");
        return Ok(());
    };
    let device: Device = device.parse()?;
    for line in io::stdin().lines().map_while(Result::ok) {
        let words: Vec<_> = line.split('\t').collect();
        let stored = words[1..].iter().map(|path| load(path)?.to_device(device));
        let (stored, mut times, mut results) =
            (stored.collect::<Result<Vec<_>>>()?, vec![], vec![]);
        while times.len() < 5 || times[2..].iter().sum::<f64>() < 0.2 {
            results.clear();
            // New handles on the same bytes, so that indices are checked again each time.
            let inputs = stored.iter().map(|x| x.to_device(device)).collect::<Result<Vec<_>>>()?;
            let begun = Instant::now();
            results = compute(words[0], &inputs)?;
            eval(&results)?;
            times.push(begun.elapsed().as_secs_f64());
        }
        for (number, result) in results.iter().enumerate() {
            save(Path::new(words[1]).with_file_name(format!("{number}.npy")), result)?;
        }
        let warmed = &mut times[2..];
        warmed.sort_by(f64::total_cmp);
        println!("{}", warmed[warmed.len() / 2]);
    }
    Ok(())
}
