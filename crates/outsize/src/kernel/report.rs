//! All that a check found.

use std::fmt;

use super::wording::counted;
use super::{Advice, Finding, Plan};

/// The outcome of a [check](super::Kernel::check). It displays as the findings, then the advice,
/// and then a line that sums up.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// What is wrong, with the root cause first.
    pub findings: Vec<Finding>,
    /// What is only slow.
    pub advice: Vec<Advice>,
    /// Why some of the launch was not checked, such as an instruction that the simulator lacks.
    pub gaps: Vec<String>,
    /// The launch that was checked.
    pub plan: Plan,
    /// What the kernel printed.
    pub printed: Vec<u8>,
    /// The instructions that were simulated, counted once for each thread.
    pub thread_instructions: u64,
}

impl Report {
    /// Whether every thread was followed to its end.
    pub fn is_complete(&self) -> bool {
        self.gaps.is_empty()
    }

    /// Whether it is complete and found nothing.
    pub fn is_clean(&self) -> bool {
        self.is_complete() && self.findings.is_empty()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.findings.iter().try_for_each(|finding| write!(f, "{finding}\n\n"))?;
        self.advice.iter().try_for_each(|advice| write!(f, "{advice}\n\n"))?;
        let launch = format!("`{}` with {}", self.plan.kernel, self.plan);
        let found = match self.findings.len() {
            0 => "no findings".into(),
            count => counted(count, "finding"),
        };
        match (self.is_complete(), self.is_clean()) {
            (_, true) => write!(f, "clean: {found} in {launch}"),
            (true, false) => write!(f, "{found} in {launch}"),
            (false, _) => {
                write!(f, "partial check of {launch}, with {found}: {}", self.gaps.join("; "))
            }
        }
    }
}
