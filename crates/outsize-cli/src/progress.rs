//! One line on stderr for whatever takes long.

use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};
use outsize::{Config, Progress};

const QUIET_FOR: Duration = Duration::from_secs(2);
const STEPS: f64 = 1000.0;

static LINE: LazyLock<ProgressBar> = LazyLock::new(|| {
    let style = ProgressStyle::with_template("{percent:>3}% {bar:20} {wide_msg}");
    let bar =
        ProgressBar::with_draw_target(Some(STEPS as u64), ProgressDrawTarget::stderr_with_hz(5));
    bar.with_style(style.expect("the template is valid"))
});

/// Has the settings show progress, if stderr is a terminal. The time counts from now, not from
/// the start of a job: a PROGRAM may be many short ones.
pub fn shown(config: Config) -> Config {
    if !io::stderr().is_terminal() {
        return config;
    }
    let begun = Instant::now();
    config.on_progress(move |progress| {
        if begun.elapsed() >= QUIET_FOR && !LINE.is_finished() {
            LINE.update(|state| state.set_pos((progress.share * STEPS) as u64));
            LINE.set_message(describe(progress));
        }
        ControlFlow::Continue(())
    })
}

fn describe(progress @ Progress { rate, device, .. }: &Progress) -> String {
    match progress.time_left() {
        Some(left) => format!("{rate} on {device}, {} left", HumanDuration(left)),
        None => format!("on {device}"),
    }
}

/// Takes the line away for good, before anything else is printed.
pub fn clear() {
    LINE.finish_and_clear();
}
