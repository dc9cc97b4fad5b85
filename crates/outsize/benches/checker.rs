//! How fast the simulator checks and runs kernels, and how that grows with the work.

use std::time::Instant;

use outsize::kernel::{Argument, Kernel, Launch};
use outsize::{Array, Config, DType, Device, Result, Rng};

const SOURCE: &str = "
__global__ void product(const double *a, const double *b, double *c) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    c[i] = a[i] * b[i];
}

__global__ void matmul(const float *a, const float *b, float *c, int n) {
    __shared__ float ta[16][16], tb[16][16];
    int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
    float sum = 0;
    for (int base = 0; base < n; base += 16) {
        ta[y][x] = a[row * n + base + x];
        tb[y][x] = b[(base + y) * n + column];
        __syncthreads();
        for (int k = 0; k < 16; ++k) sum += ta[y][k] * tb[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}";

const ROUNDS: usize = 3;

fn main() -> Result<()> {
    let _on_cpu = Config::new().device(Device::Cpu).apply()?;
    println!(
        "| | Check, s | Thread-instructions a second | Launch, s | Thread-instructions a second |"
    );
    println!("|---|--:|--:|--:|--:|");
    for blocks in [713, 4 * 713, 16 * 713] {
        let shape = [blocks * 1024];
        let [a, b] = random_pair(&shape, DType::Float64)?;
        let arguments =
            [Argument::input(&a), Argument::input(&b), Argument::output(&shape, a.dtype())];
        let title = format!("Product of {} elements", shape[0]);
        measure(&title, "product", Launch::new(blocks, 1024), &arguments, a.multiply(&b)?)?;
    }
    for n in [64, 128, 256] {
        let [a, b] = random_pair(&[n, n], DType::Float32)?;
        let output = Argument::output(&[n, n], a.dtype());
        let arguments = [Argument::input(&a), Argument::input(&b), output, Argument::number(n)];
        let launch = Launch::new([n / 16, n / 16], [16, 16]);
        measure(&format!("Tiled matmul, {n}³"), "matmul", launch, &arguments, a.matmul(&b)?)?;
    }
    Ok(())
}

fn random_pair(shape: &[usize], dtype: DType) -> Result<[Array; 2]> {
    let random = |seed| Rng::new(seed).uniform(0.0, 1.0, shape, dtype)?.eval();
    Ok([random(1)?, random(2)?])
}

/// Prints a row of medians. The first round compiles, and is left out.
fn measure(
    title: &str,
    name: &str,
    launch: Launch,
    arguments: &[Argument],
    expected: Array,
) -> Result<()> {
    let (kernel, launch) = (Kernel::new(SOURCE, Some(name)), launch.timed(true));
    let (mut checks, mut launches) = (Vec::new(), Vec::new());
    for _ in 0..=ROUNDS {
        let begun = Instant::now();
        let report = kernel.check(&launch, arguments)?;
        checks.push((begun.elapsed().as_secs_f64(), report.thread_instructions));
        assert!(report.is_clean(), "{report}");

        let begun = Instant::now();
        let launched = kernel.launch(&launch, arguments)?;
        let instructions = launched.times.and_then(|times| times.thread_instructions);
        launches.push((begun.elapsed().as_secs_f64(), instructions.unwrap_or_default()));
        let error = launched.results[0].subtract(&expected)?.abs()?;
        assert!(error.less_equal(expected.multiply(1e-5)?)?.all(..)?.item::<bool>()?);
    }
    let [check, launch] = [checks, launches].map(|mut rounds| {
        rounds[1..].sort_by(|a, b| a.0.total_cmp(&b.0));
        let (seconds, instructions) = rounds[1 + ROUNDS / 2];
        format!("{seconds:.3} | {:.2e}", instructions as f64 / seconds)
    });
    println!("| {title} | {check} | {launch} |");
    Ok(())
}
