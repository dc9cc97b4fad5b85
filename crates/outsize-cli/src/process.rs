//! What every command shares: stdout, signals and the exit code.

use std::io::{self, BufWriter, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::progress;

const FAILED: u8 = 2;

/// Ample for a PROGRAM nested to its limit. A main thread's stack is 1 MiB on Windows.
const STACK_BYTES: usize = 64 << 20;

const SIGNAL_CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// Why a command failed, as the lines for stderr.
#[derive(Debug)]
pub struct Failure(pub String);

impl Failure {
    pub fn new(message: impl std::fmt::Display) -> Self {
        Self(format!("error: {message}\n"))
    }
}

impl From<outsize::Error> for Failure {
    fn from(error: outsize::Error) -> Self {
        Self::new(error)
    }
}

/// Writes to stdout. A reader that stops early, as `head` does, is no failure.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    progress::clear();
    let mut stdout = BufWriter::new(io::stdout().lock());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::new(format!("cannot write to stdout: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes lines to stderr, if there is one.
pub fn tell(text: impl std::fmt::Display) {
    let _ = progress::aside(|| io::stderr().write_all(format!("{text}\n").as_bytes()));
}

/// The same for a notice.
pub fn note(notice: impl std::fmt::Display) {
    tell(format_args!("outsize: note: {notice}"));
}

/// Runs a command on a thread of its own, so that this one can answer Ctrl-C at any moment.
pub fn supervise(command: impl FnOnce() -> Result<u8, Failure> + Send + 'static) -> u8 {
    let outcome = wait_for(command).unwrap_or_else(|error| Err(Failure::new(error)));
    progress::clear();
    outcome.unwrap_or_else(|Failure(text)| {
        let _ = io::stderr().write_all(text.as_bytes());
        FAILED
    })
}

fn wait_for<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> io::Result<T> {
    let caught = Arc::new(AtomicUsize::new(0));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(signal, Arc::clone(&caught), signal as usize)?;
    }
    // Once caught, this makes a write past `ulimit -f` an error and not the end of the process.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;

    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || sender.send(work()))?;
    loop {
        match (receiver.recv_timeout(SIGNAL_CHECK_INTERVAL), caught.load(Ordering::Relaxed)) {
            (_, signal @ 1..) => {
                progress::clear();
                outsize_io::discard_outputs();
                // A driver's exit handlers would crash the thread that is still inside it.
                signal_hook::low_level::exit(128 + signal as i32)
            }
            (Ok(outcome), _) => return Ok(outcome),
            (Err(mpsc::RecvTimeoutError::Timeout), _) => {}
            (Err(_), _) => return Err(io::Error::other("this is a bug in outsize")),
        }
    }
}
