//! Keeps the compiler's slow runs on disk. Some of NVIDIA's headers take seconds.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use outsize_core::Result;

use crate::Cache;
use crate::cuda::{Job, Nvrtc, Outcome};

const CACHE: Cache = Cache::named("sources-1");

/// Quicker runs are not worth a file for each edit of a kernel.
const SLOW: Duration = Duration::from_millis(500);

/// A job holds the text of all the user's files, so none of them can change unseen.
pub(super) fn run(nvrtc: &Nvrtc, job: &Job, nvidias_folders: &[PathBuf]) -> Result<Outcome> {
    let installed = nvidias_folders.iter().chain([&nvrtc.path]);
    let dates: Vec<_> =
        installed.map(|path| path.metadata().and_then(|file| file.modified()).ok()).collect();
    let key = format!("{:?} {dates:?} {job:?}", nvrtc.path);
    if let Some(outcome) = CACHE.read(&key).and_then(|bytes| decode(&bytes)) {
        return Ok(outcome);
    }
    let start = Instant::now();
    let outcome = nvrtc.run(job)?;
    // The one exception is a file that an option includes, beside our prelude in the first.
    let is_forced =
        |option: &String| option.starts_with("-include") || option.starts_with("--pre-include");
    if start.elapsed() > SLOW && !job.options.iter().skip(1).any(is_forced) {
        CACHE.write(&key, &encode(&outcome));
    }
    Ok(outcome)
}

fn encode(Outcome { log, image, mangled }: &Outcome) -> Vec<u8> {
    [mangled.join(" ").as_bytes(), log.as_bytes(), image].join(&0)
}

fn decode(bytes: &[u8]) -> Option<Outcome> {
    let mut parts = bytes.splitn(3, |&byte| byte == 0);
    let mangled =
        str::from_utf8(parts.next()?).ok()?.split_whitespace().map(String::from).collect();
    let log = str::from_utf8(parts.next()?).ok()?.into();
    Some(Outcome { log, image: parts.next()?.into(), mangled })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outcomes_survive_the_disk() {
        let failure = Outcome { log: "error".into(), ..Outcome::default() };
        let mangled = vec!["_Z1kv".into(), "probe".into()];
        for outcome in [failure, Outcome { log: String::new(), image: vec![1, 0, 2, 0], mangled }] {
            assert_eq!(decode(&encode(&outcome)), Some(outcome));
        }
    }
}
