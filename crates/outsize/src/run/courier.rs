//! Does transfers in order on another thread, while a job goes on.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, Scope};
use std::time::Duration;

use outsize_core::{Result, error};

use crate::progress::Request;
use crate::timing::meter;

/// Fewer bytes are moved sooner than a thread wakes.
const OVERLAPPED_FROM: usize = 128 << 10;
/// How often a wait asks whether to stop.
const WAITING: Duration = Duration::from_millis(50);

type Transfer<'s> = Box<dyn FnOnce() -> Result<()> + Send + 's>;

pub(super) struct Courier<'s, 'e> {
    scope: &'s Scope<'s, 'e>,
    /// To its thread and back, once there has been a reason to start one.
    line: Option<(Sender<Transfer<'s>>, Receiver<Result<()>>)>,
    under_way: usize,
}

impl<'s, 'e> Courier<'s, 'e> {
    pub fn new(scope: &'s Scope<'s, 'e>) -> Self {
        Self { scope, line: None, under_way: 0 }
    }

    /// Begins a transfer of so many `bytes`, to follow those before it.
    pub fn send(
        &mut self,
        bytes: usize,
        transfer: impl FnOnce() -> Result<()> + Send + 's,
    ) -> Result<()> {
        if bytes < OVERLAPPED_FROM && self.under_way == 0 {
            return meter::transfer(transfer);
        }
        if self.line.is_none() {
            let ((orders, inbox), (outbox, outcomes)) =
                (mpsc::channel::<Transfer>(), mpsc::channel());
            let work = move || inbox.into_iter().all(|transfer| outbox.send(transfer()).is_ok());
            let builder = thread::Builder::new().name("outsize-courier".into());
            if builder.spawn_scoped(self.scope, work).is_err() {
                return transfer();
            }
            self.line = Some((orders, outcomes));
        }
        let (orders, _) = self.line.as_ref().expect("it was just started");
        // If its thread has died, `wait` says so.
        let _ = orders.send(Box::new(transfer));
        self.under_way += 1;
        Ok(())
    }

    /// Waits for all transfers but the `latest` few.
    pub fn wait(&mut self, latest: usize, request: &Request) -> Result<()> {
        while let Some((_, outcomes)) = self.line.as_ref().filter(|_| self.under_way > latest) {
            match meter::transfer(|| outcomes.recv_timeout(WAITING)) {
                Ok(outcome) => outcome.map(|()| self.under_way -= 1)?,
                Err(RecvTimeoutError::Timeout) => request.report()?,
                Err(_) => return Err(error!(Internal, "a transfer panicked, which is a bug")),
            }
        }
        Ok(())
    }
}
