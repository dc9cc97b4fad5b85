//! Tells the user's callback how far a job is, and hears whether to stop.

use std::cell::Cell;
use std::fmt;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use outsize_core::{Device, Result, bail};

use crate::{Config, config};

/// Additions that take about as long as bringing one byte from a file or across a link.
pub(crate) const WORK_PER_BYTE: f64 = 4.0;

/// How far a job is. A job is one request for values, such as a call of `eval` or `save`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The share that is done, from 0 to 1. It never falls, and is an estimate while passes over
    /// the data are still to begin.
    pub share: f64,
    /// The time since the job began.
    pub elapsed: Duration,
    /// The speed of the present pass.
    pub rate: Rate,
    /// Where that pass runs.
    pub device: Device,
}

impl Progress {
    /// The time that the rest will take at the pace so far, once there is a pace.
    pub fn time_left(&self) -> Option<Duration> {
        let seconds = self.elapsed.as_secs_f64() * (1.0 - self.share) / self.share;
        Duration::try_from_secs_f64(seconds).ok()
    }
}

/// So much each second.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Rate {
    /// Bytes of arrays read and written.
    Bytes(f64),
    /// Elements, in a pass that touches less than a byte for each.
    Elements(f64),
    /// Floating-point operations, in a matrix product.
    Flops(f64),
}

impl Rate {
    fn times(self, factor: f64) -> Self {
        match self {
            Self::Bytes(amount) => Self::Bytes(amount * factor),
            Self::Elements(amount) => Self::Elements(amount * factor),
            Self::Flops(amount) => Self::Flops(amount * factor),
        }
    }
}

/// Shows as `1.5 GB/s`.
impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (amount, unit) = match *self {
            Self::Bytes(amount) => (amount, "B"),
            Self::Elements(amount) => (amount, " elements"),
            Self::Flops(amount) => (amount, "FLOP"),
        };
        let power = ((amount.log10() / 3.0) as usize).clamp(2, 5);
        let prefix = ["M", "G", "T", "P"][power - 2];
        write!(f, "{:.1} {prefix}{unit}/s", amount / 1e3_f64.powi(power as i32))
    }
}

#[derive(Clone)]
pub(crate) struct Callback(Arc<Listener>);

type Listener = dyn Fn(&Progress) -> ControlFlow<()> + Send + Sync;

impl Callback {
    pub fn new(callback: impl Fn(&Progress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self(Arc::new(callback))
    }
}

impl fmt::Debug for Callback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Callback")
    }
}

thread_local! {
    static IS_IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
    static WHOLE: Cell<Option<Whole>> = const { Cell::new(None) };
}

/// A job whose parts are requests of their own. They report its progress, and not theirs.
#[derive(Clone, Copy)]
struct Whole {
    begun: Instant,
    share: f64,
    share_per_byte: f64,
    last_share: f64,
}

/// Notes that a job in parts has written so many more bytes.
pub(crate) fn note_part(bytes: usize) {
    let further =
        |whole: Whole| whole.last_share.min(whole.share + bytes as f64 * whole.share_per_byte);
    WHOLE.set(WHOLE.get().map(|whole| Whole { share: further(whole), ..whole }));
}

/// One job: its settings, and how far it is. Work is counted in additions.
pub(crate) struct Request {
    pub settings: Rc<Config>,
    begun: Instant,
    /// The work of the passes that have ended, and of those still to begin.
    past: Cell<f64>,
    future: Cell<f64>,
    /// What the latter will be once the next pass has begun.
    pub after_next: Cell<f64>,
    pass: Cell<Pass>,
    share: Cell<f64>,
}

#[derive(Clone, Copy)]
struct Pass {
    device: Device,
    begun: Instant,
    work: f64,
    done: f64,
    /// Its rate, were it to take one second.
    amount: Rate,
}

impl Request {
    pub fn begin() -> Result<Self> {
        // Its job would wait for memory that the one that called it holds.
        if IS_IN_CALLBACK.get() {
            bail!(
                Value,
                "a progress callback cannot make, compute or read arrays, nor can a signal's handler that runs during a job"
            );
        }
        let (settings, begun) = (config::current()?, Instant::now());
        let device = settings.device.filter(|&named| named != Device::Auto).unwrap_or(Device::Cpu);
        let pass = Pass { device, begun, work: 0.0, done: 0.0, amount: Rate::Bytes(0.0) }.into();
        let [past, future, after_next, share] = [0.0; 4].map(Cell::new);
        Ok(Self { settings, begun, past, future, after_next, pass, share })
    }

    pub fn is_watched(&self) -> bool {
        self.settings.callback.is_some()
    }

    pub fn begin_pass(&self, device: Device, work: f64, amount: Rate) {
        let pass = Pass { device, begun: Instant::now(), work, done: 0.0, amount };
        self.past.set(self.past.get() + self.pass.replace(pass).done);
        self.future.set(self.after_next.get());
    }

    /// Begins a pass that only moves bytes.
    pub fn begin_copy(&self, device: Device, bytes: usize) {
        self.begin_pass(device, bytes as f64 * WORK_PER_BYTE, Rate::Bytes(bytes as f64));
    }

    /// Calls `job`, whose parts will write about so many `bytes`.
    pub fn in_parts<R>(&self, bytes: f64, job: impl FnOnce() -> R) -> R {
        struct Leave<'a>(&'a Request);
        impl Drop for Leave<'_> {
            fn drop(&mut self) {
                WHOLE.take().inspect(|whole| self.0.share.set(whole.share));
            }
        }
        if WHOLE.get().is_some() {
            return job();
        }
        let share = self.share.get();
        let width = (1.0 - share) * if self.after_next.get() > 0.0 { 0.5 } else { 0.99 };
        let (share_per_byte, last_share) = (width / bytes.max(1.0), share + width);
        WHOLE.set(Some(Whole { begun: self.begun, share, share_per_byte, last_share }));
        let _leave = Leave(self);
        job()
    }

    /// Notes more of the pass as done.
    pub fn note(&self, work: f64) {
        self.pass.update(|pass| Pass { done: pass.work.min(pass.done + work), ..pass });
    }

    /// Notes that so many more bytes have been moved, and reports.
    pub fn moved(&self, bytes: usize) -> Result<()> {
        self.note(bytes as f64 * WORK_PER_BYTE);
        self.report()
    }

    /// Fails if the callback says to stop.
    pub fn report(&self) -> Result<()> {
        struct Leave;
        impl Drop for Leave {
            fn drop(&mut self) {
                IS_IN_CALLBACK.set(false);
            }
        }

        let Some(Callback(callback)) = &self.settings.callback else { return Ok(()) };
        let (past, Pass { device, begun, work, done, amount }) = (self.past.get(), self.pass.get());
        let total = (past + work + self.future.get()).max(1.0);
        let share = self.share.get().max((past + done) / total);
        self.share.set(share);
        let (share, since) =
            WHOLE.get().map_or((share, self.begun), |whole| (whole.share, whole.begun));
        let rate = amount.times(done / work.max(1.0) / begun.elapsed().as_secs_f64().max(1e-9));

        IS_IN_CALLBACK.set(true);
        let _leave = Leave;
        if callback(&Progress { share, elapsed: since.elapsed(), rate, device }).is_break() {
            bail!(Cancelled, "cancelled with {:.0}% done", share * 100.0);
        }
        Ok(())
    }
}
