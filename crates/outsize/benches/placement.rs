//! Sets `auto` beside the CPU and a GPU, over a grid of jobs, sizes and places for the data.
//!
//! The arguments are words to look for in the names of the cases, or `first-use`. The GPU is
//! `OUTSIZE_DEVICE`, or else `cuda`.

use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};
use std::{env, fmt};

use outsize::{Array, Config, DType, Device, Result, Rng, s, stats};
use outsize_core::Seconds;

const ROUNDS: usize = 3;
const TIME_OF_A_ROUND: Duration = Duration::from_millis(25);
const SQUARES: &[[usize; 2]] =
    &[[5, 5], [64, 64], [200, 200], [621, 1176], [2048, 2048], [6000, 6000], [16384, 16384]];

struct Job {
    name: &'static str,
    shapes: &'static [[usize; 2]],
    run: fn(&Array, &Array) -> Result<Array>,
}

const JOBS: [Job; 9] = [
    Job { name: "cheap map", shapes: SQUARES, run: |a, b| a.multiply(b) },
    Job {
        name: "heavy map",
        shapes: SQUARES,
        run: |a, b| a.sin()?.exp()?.multiply(b.tanh()?)?.add(a.pow(b)?),
    },
    Job { name: "dot", shapes: SQUARES, run: |a, b| a.multiply(b)?.sum(..) },
    Job { name: "std of rows", shapes: SQUARES, run: |a, _| a.std(1, 0.0) },
    Job {
        name: "all pairs",
        shapes: &[[5, 3], [60, 3], [250, 3], [1000, 3], [4000, 3], [16_000, 3]],
        run: all_pairs,
    },
    Job {
        name: "matmul",
        shapes: &[[5, 5], [64, 64], [200, 200], [512, 512], [1500, 1500], [6000, 6000]],
        run: |a, b| a.matmul(b),
    },
    Job {
        name: "lazy loop",
        shapes: SQUARES.split_at(6).0,
        run: |a, b| (0..100).try_fold(a.clone(), |x, _| step(&x, b)),
    },
    Job {
        name: "eager loop",
        shapes: SQUARES.split_at(6).0,
        run: |a, b| (0..100).try_fold(a.clone(), |x, _| step(&x, b)?.eval()),
    },
    Job { name: "write, sum", shapes: SQUARES.split_at(6).0, run: write_and_sum },
];

/// A loop that changes one element and then reads them all.
fn write_and_sum(a: &Array, b: &Array) -> Result<Array> {
    let (mut x, mut total) = (a.clone(), b.clone());
    for step in 0..100 {
        x.assign(s![0, 0], step)?;
        total = x.multiply(b)?.sum(..)?.eval()?;
    }
    Ok(total)
}

fn all_pairs(a: &Array, b: &Array) -> Result<Array> {
    a.expand_dims(1)?.subtract(b.expand_dims(0)?)?.square()?.sum(2)?.sqrt()?.sum(..)
}

fn step(x: &Array, b: &Array) -> Result<Array> {
    x.multiply(x)?.multiply(0.3)?.add(b.multiply(0.5)?)
}

/// Where the inputs are before each call, and the result after it.
#[derive(Clone, Copy, PartialEq)]
enum Data {
    /// New arrays on the host for every call, and the result read into a vector.
    Fresh,
    /// The same arrays on the host, which may leave copies on the GPU, and the result read.
    Reused,
    /// On the GPU, and the result left where it is computed.
    Resident,
}

impl fmt::Display for Data {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["host, fresh", "host, reused", "resident"][*self as usize])
    }
}

fn on<R>(device: Device, work: impl FnOnce() -> Result<R>) -> Result<R> {
    let _in_force = Config::new().device(device).apply()?;
    work()
}

fn random(shape: &[usize], dtype: DType) -> Result<[Array; 2]> {
    let one = |seed| Rng::new(seed).uniform(0.1, 1.0, shape, dtype)?.eval();
    on(Device::Cpu, || Ok([one(1)?, one(2)?]))
}

/// Arrays with no history, so that no contender gains by another's copies.
fn copies(originals: &[Array; 2], device: Device) -> Result<[Array; 2]> {
    let copy = |x: &Array| on(Device::Cpu, || x.positive()?.eval())?.to_device(device);
    Ok([copy(&originals[0])?, copy(&originals[1])?])
}

/// One setting of the device, and what it has shown so far.
struct Contender {
    device: Device,
    inputs: [Array; 2],
    /// The least median of any round.
    seconds: f64,
    used_gpu: bool,
}

impl Contender {
    fn call(&mut self, job: &Job, data: Data, originals: &[Array; 2]) -> Result<(f64, Array)> {
        if data == Data::Fresh {
            self.inputs = copies(originals, Device::Cpu)?;
        }
        let _in_force = Config::new().device(self.device).apply()?;
        let (launches, begun) = (stats().gpu_launches, Instant::now());
        let result = (job.run)(&self.inputs[0], &self.inputs[1])?;
        let _values = if data == Data::Resident {
            result.eval().map(|_| Vec::new())
        } else {
            result.to_vec::<f32>()
        }?;
        let seconds = begun.elapsed().as_secs_f64();
        self.used_gpu = stats().gpu_launches > launches;
        Ok((seconds, result))
    }

    /// The median of some calls, and the last result.
    fn round(&mut self, job: &Job, data: Data, originals: &[Array; 2]) -> Result<(f64, Array)> {
        let (begun, mut times) = (Instant::now(), Vec::new());
        loop {
            let (seconds, result) = self.call(job, data, originals)?;
            times.push(seconds);
            if begun.elapsed() >= TIME_OF_A_ROUND {
                times.sort_by(f64::total_cmp);
                return Ok((times[times.len() / 2], result));
            }
        }
    }
}

/// The CPU, the GPU and `auto`, taking turns after a warm-up. Their results must agree.
fn contest(job: &Job, data: Data, originals: &[Array; 2], gpu: Device) -> Result<Vec<Contender>> {
    let (mut contenders, mut results) = (Vec::new(), Vec::new());
    for device in [Device::Cpu, gpu, Device::Auto] {
        let inputs = copies(originals, if data == Data::Resident { gpu } else { Device::Cpu })?;
        let mut contender = Contender { device, inputs, seconds: f64::MAX, used_gpu: false };
        contender.call(job, data, originals)?;
        results.push(contender.round(job, data, originals)?.1);
        contenders.push(contender);
    }
    let agrees = |x: &Array| {
        x.subtract(&results[0])?.abs()?.less_equal(x.abs()?.multiply(1e-4)?)?.all(..)?.item()
    };
    assert!(on(gpu, || Ok(agrees(&results[1])? && agrees(&results[2])?))?, "the results differ");
    drop(results);
    for _ in 0..ROUNDS {
        for contender in &mut contenders {
            contender.seconds = contender.seconds.min(contender.round(job, data, originals)?.0);
        }
    }
    Ok(contenders)
}

fn grid(gpu: Device, words: &[String]) -> Result<bool> {
    println!(
        "{:<12} {:>14}  {:<13}{:>10}{:>10}{:>10}  on   ratio",
        "job", "shape", "data", "cpu", gpu, "auto"
    );
    let (mut cases, mut near, mut worst) = (0, 0, 0.0_f64);
    for (job, shape) in JOBS.iter().flat_map(|job| job.shapes.iter().map(move |shape| (job, shape)))
    {
        let name = format!("{:<12} {:>14}", job.name, format!("{} x {}", shape[0], shape[1]));
        if !words.iter().all(|word| name.contains(word)) {
            continue;
        }
        let originals = random(shape, DType::Float32)?;
        for data in [Data::Fresh, Data::Reused, Data::Resident] {
            let all = contest(job, data, &originals, gpu)?;
            let (best, auto) = (all[0].seconds.min(all[1].seconds), &all[2]);
            let is_near = auto.seconds <= 1.2 * best + 5e-6;
            (cases, near, worst) =
                (cases + 1, near + usize::from(is_near), worst.max(auto.seconds / best));
            print!("{name}  {data:<13}");
            all.iter()
                .for_each(|one| print!("{:>10}", Seconds(Duration::from_secs_f64(one.seconds))));
            let (place, mark) =
                (if auto.used_gpu { "gpu" } else { "cpu" }, if is_near { "" } else { " *" });
            println!("  {place}  {:5.2}{mark}", auto.seconds / best);
        }
    }
    println!("within 1.2x of the best and 5 µs: {near} of {cases}; the worst is {worst:.2}x");
    Ok(near * 10 >= cases * 9 && worst <= 2.0)
}

/// A job, its inputs, and whether it belongs on the GPU when it is the first of its process.
const FIRST_USES: [(&Job, [usize; 2], DType, bool); 5] = [
    (&JOBS[0], [5, 5], DType::Float64, false),
    (&JOBS[0], [621, 1176], DType::Float64, false),
    (&JOBS[2], [1, 500_000_000], DType::Float32, false),
    (&JOBS[5], [8192, 8192], DType::Float32, true),
    (&JOBS[4], [20_000, 3], DType::Float32, true),
];

fn first_use(number: usize) -> Result<bool> {
    let (job, shape @ [rows, columns], dtype, belongs_on_gpu) = FIRST_USES[number];
    let ([a, b], begun) = (random(&shape, dtype)?, Instant::now());
    on(Device::Auto, || (job.run)(&a, &b)?.to_device(Device::Cpu))?;
    let used_gpu = stats().gpu_launches > 0;
    let place = if used_gpu { "gpu" } else { "cpu" };
    println!("  {} of {rows} x {columns}: {place}, {}", job.name, Seconds(begun.elapsed()));
    Ok(used_gpu == belongs_on_gpu)
}

/// Each in a process of its own.
fn first_uses() -> bool {
    let mut is_right = true;
    let caches: Vec<_> = FIRST_USES.iter().map(|_| tempfile::tempdir().unwrap()).collect();
    for heading in ["with an empty cache", "again, with what that left in it"] {
        println!("{heading}");
        for (number, cache) in caches.iter().enumerate() {
            let mut own = Command::new(env::current_exe().unwrap());
            own.args(["first-use", &number.to_string()]).env("OUTSIZE_CACHE_DIR", cache.path());
            is_right &= own.status().unwrap().success();
        }
    }
    is_right
}

fn main() -> Result<ExitCode> {
    let words: Vec<_> = env::args().skip(1).filter(|word| word != "--bench").collect();
    let gpu = env::var("OUTSIZE_DEVICE").map_or(Ok(Device::Cuda(0)), |name| name.parse())?;
    let is_met = match &words[..] {
        [mode] if mode == "first-use" => first_uses(),
        [mode, number] if mode == "first-use" => first_use(number.parse().expect("a number"))?,
        _ => grid(gpu, &words)?,
    };
    Ok(if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
