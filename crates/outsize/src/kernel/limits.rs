//! What a launch may be: gives it a shape, and says what is wrong with one.

use outsize_core::user_kernel::Resources;
use outsize_core::{Device, GpuLimits, Result};

use super::fit::{self, Choices};
use super::launch::Shape;
use super::signature::Signature;
use super::{Dim3, Finding, FindingKind, Launch, Plan};

const AXES: [char; 3] = ['x', 'y', 'z'];
const USUAL_THREADS: usize = 1024;
const USUAL_BLOCK: [usize; 3] = [1024, 1024, 64];
const USUAL_GRID: [usize; 3] = [(1 << 31) - 1, 65535, 65535];
/// A block may have more only as dynamic shared memory, and only by opting in.
const USUAL_SHARED_BYTES: usize = 48 << 10;
/// What an H100 then gives it.
const SIMULATED_SHARED_BYTES: usize = 227 << 10;

/// How many blocks with so many threads and dynamic shared bytes a multiprocessor holds.
pub(super) type Occupancy<'a> = &'a dyn Fn(usize, usize) -> Result<usize>;

/// Those of one kernel on one device.
pub(super) struct Limits {
    device: Device,
    /// For any kernel.
    threads: usize,
    block: [usize; 3],
    grid: [usize; 3],
    own: Resources,
    required_block: Option<Dim3>,
    cooperates: bool,
}

impl Limits {
    pub fn of_gpu(device: Device, limits: Option<&GpuLimits>, own: Resources) -> Self {
        let usual = (USUAL_THREADS, USUAL_BLOCK, USUAL_GRID);
        let (threads, block, grid) =
            limits.map_or(usual, |its| (its.threads_per_block, its.block, its.grid));
        Self { device, threads, block, grid, own, required_block: None, cooperates: false }
    }

    pub fn of_simulator(program: &outsize_ptx::Program) -> Self {
        let own = Resources {
            most_threads: program.most_threads().unwrap_or(USUAL_THREADS).clamp(1, USUAL_THREADS),
            static_shared_bytes: program.shared_bytes(),
            most_shared_bytes: SIMULATED_SHARED_BYTES,
        };
        Self::of_gpu(Device::Cpu, None, own).of_program(program)
    }

    /// Adds what only the kernel's PTX tells.
    pub fn of_program(self, program: &outsize_ptx::Program) -> Self {
        let required_block =
            program.required_block().map(|block| block.map(|side| side.max(1) as usize).into());
        Self { required_block, cooperates: program.cooperates(), ..self }
    }

    /// The plan for a launch, and the reasons why it must be refused.
    pub fn plan(
        &self,
        signature: &Signature,
        launch: &Launch,
        occupancy: Occupancy<'_>,
    ) -> Result<(Plan, Vec<Finding>)> {
        let of_shared = self.too_much_shared(launch.shared_bytes);
        let shared_bytes = if of_shared.is_some() { 0 } else { launch.shared_bytes };
        let best = |threads| self.choices(shared_bytes, occupancy).map(|all| all.best(threads));
        let (grid, block, spare_threads) = match launch.shape {
            Shape::Given { grid, block } => (grid, block, 0),
            Shape::Threads(threads) => {
                let chosen = if threads.count() == 0 { None } else { best(threads)? };
                let (grid, block) = chosen.unwrap_or_else(|| self.widest(threads));
                let launched = grid.count().saturating_mul(block.count());
                (grid, block, launched - threads.count())
            }
        };
        let plan = Plan {
            kernel: signature.kernel.clone(),
            parameters: signature.parameters.iter().map(|it| it.name.clone()).collect(),
            warnings: signature.warnings.clone(),
            device: self.device,
            grid,
            block,
            spare_threads,
        };
        let of_shape = match self.breaches(grid, block).split_first() {
            Some((first, others)) => {
                let [grid, block] = [grid, block].map(|dim| dim.axes().map(|side| side.max(1)));
                let threads = [0, 1, 2].map(|axis| grid[axis].saturating_mul(block[axis])).into();
                let without_zeros = Some((grid.into(), block.into()))
                    .filter(|&(grid, block)| self.breaches(grid, block).is_empty());
                let help = remedy(&plan, threads, without_zeros.or(best(threads)?));
                let finding = Finding::new(FindingKind::LaunchLimit, first.clone(), help);
                Some(others.iter().cloned().fold(finding, Finding::noting))
            }
            None => None,
        };
        Ok((plan, of_shape.into_iter().chain(of_shared).collect()))
    }

    /// What a program of the user's own must do before such a launch, if anything.
    pub fn opt_in(&self, kernel: &str, dynamic: usize) -> Option<Finding> {
        let total = self.own.static_shared_bytes.saturating_add(dynamic);
        (total > USUAL_SHARED_BYTES && self.too_much_shared(dynamic).is_none()).then(|| {
            let message = format!(
                "{}, and without opting in the limit is {USUAL_SHARED_BYTES}",
                self.shared_use(dynamic)
            );
            let help = format!(
                "use less, or before the launch call cudaFuncSetAttribute({kernel}, \
                 cudaFuncAttributeMaxDynamicSharedMemorySize, {dynamic})"
            );
            Finding::new(FindingKind::LaunchLimit, message, help)
                .noting("outsize opts in when it launches, on a GPU that has so much".into())
        })
    }

    fn choices(&self, shared_bytes: usize, occupancy: Occupancy<'_>) -> Result<Choices> {
        let most_threads = self.own.most_threads.min(self.threads);
        let at_once = Choices::sizes(most_threads).map(|threads| occupancy(threads, shared_bytes));
        Ok(Choices {
            largest_block: self.block,
            largest_grid: self.grid,
            most_threads,
            required_block: self.required_block,
            needs_powers_of_two: self.cooperates,
            blocks_at_once: at_once.collect::<Result<_>>()?,
        })
    }

    /// The shape that comes nearest, for threads that no legal one has.
    fn widest(&self, threads: Dim3) -> (Dim3, Dim3) {
        let (mut block, extents) = ([1; 3], threads.axes());
        if let Some(axis) = (0..3).max_by_key(|&axis| extents[axis].div_ceil(self.grid[axis])) {
            block[axis] = extents[axis].clamp(1, self.block[axis].min(self.own.most_threads));
        }
        let block = self.required_block.unwrap_or(block.into());
        (fit::covering(threads, block), block)
    }

    /// Each limit that a shape breaks.
    fn breaches(&self, grid: Dim3, block: Dim3) -> Vec<String> {
        let mut breaches = Vec::new();
        let size = match (block.count(), block.y == 1 && block.z == 1) {
            (_, true) => format!("a block of {}", block.of("thread")),
            (count, false) => format!("a block of {}, {count} in all,", block.of("thread")),
        };
        let (threads, own) = (self.threads, self.own.most_threads);
        if let Some(required) = self.required_block.filter(|&required| required != block) {
            let required = required.of("thread");
            breaches.push(format!("{size} is not the {required} that the kernel requires"));
        } else if block.count() > own as u128 && own < threads {
            breaches.push(format!(
                "{size} is over this kernel's limit of {own}, which its __launch_bounds__ {}",
                if self.device == Device::Cpu { "sets" } else { "or its registers set" }
            ));
        } else if block.count() > threads as u128 {
            breaches.push(format!("{size} is over the limit of {threads} threads per block"));
        }
        for (name, extents, largest) in
            [("blockDim", block, self.block), ("gridDim", grid, self.grid)]
        {
            for ((axis, extent), most) in AXES.into_iter().zip(extents.axes()).zip(largest) {
                let is_said = name == "blockDim" && most >= threads;
                if extent == 0 {
                    breaches.push(format!("{name}.{axis} is 0, and must be at least 1"));
                } else if extent > most && !is_said {
                    breaches.push(format!("{name}.{axis} is {extent}, and the limit is {most}"));
                }
            }
        }
        breaches
    }

    fn too_much_shared(&self, dynamic: usize) -> Option<Finding> {
        let Resources { static_shared_bytes: declared, most_shared_bytes: most, .. } = self.own;
        let (message, help) = if declared > USUAL_SHARED_BYTES {
            let message = format!(
                "the kernel's __shared__ arrays take {declared} bytes, and the limit is \
                 {USUAL_SHARED_BYTES}"
            );
            (message, "make them smaller, or make one `extern __shared__` and give its size with --shared".into())
        } else if declared.saturating_add(dynamic) > most {
            let whose = match self.device {
                Device::Cpu => "the largest GPUs".into(),
                gpu => gpu.to_string(),
            };
            let message =
                format!("{}, and the limit of {whose} is {most}", self.shared_use(dynamic));
            let usual = USUAL_SHARED_BYTES - declared;
            (message, format!("work in smaller tiles: any GPU allows --shared {usual}"))
        } else {
            return None;
        };
        Some(Finding::new(FindingKind::LaunchLimit, message, help))
    }

    fn shared_use(&self, dynamic: usize) -> String {
        match self.own.static_shared_bytes {
            0 => format!("a block would have {dynamic} bytes of shared memory"),
            declared => format!(
                "a block would have {declared} bytes of static and {dynamic} of dynamic shared memory"
            ),
        }
    }
}

/// What to do about an illegal shape, given a `legal` grid and block for the same `threads`.
fn remedy(plan: &Plan, threads: Dim3, legal: Option<(Dim3, Dim3)>) -> String {
    let Some((grid, block)) = legal else {
        return "no launch has so many threads along that axis: launch fewer, and have each loop \
                over its share with a stride of gridDim * blockDim"
            .into();
    };
    if plan.threads() == 0 {
        return format!(
            "n / block rounds down, so count blocks as (n + block - 1) / block; an axis that is \
             not used is 1, as in --grid {grid} --block {block}"
        );
    }
    let mut help = format!(
        "--grid {grid} --block {block} is legal and covers the same {}, for a kernel that indexes \
         each axis by blockIdx * blockDim + threadIdx",
        threads.of("thread")
    );
    if let spare @ 1.. = grid.count() * block.count() - threads.count() {
        help += &format!("; it has {spare} to spare, which need a guard such as `if (i < n)`");
    }
    help
}
