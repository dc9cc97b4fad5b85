//! Files that appear whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

/// Names for what the process already has open. A rename would take a file from whoever opened it.
const OPEN_FILES: [&str; 4] = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];

/// The temporary files being written. Each is deleted when it is dropped from the list.
static UNFINISHED: Mutex<Vec<TempPath>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<TempPath>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn claim(list: &mut Vec<TempPath>, path: &Path) -> Option<TempPath> {
    let position = list.iter().position(|entry| **entry == *path)?;
    Some(list.swap_remove(position))
}

/// Deletes every half-written file and ends the process, as a program does on Ctrl-C.
pub fn exit_discarding_outputs(code: i32) -> ! {
    // The lock is held to the end, so that no other thread begins or publishes a file.
    let mut list = unfinished();
    list.clear();
    std::process::exit(code)
}

/// A file being written. Its target is untouched until [`publish`](Self::publish).
pub(crate) struct Output {
    file: File,
    /// `None` for a device or a pipe, which is written directly.
    pending: Option<Rename>,
}

struct Rename {
    from: PathBuf,
    to: PathBuf,
}

impl Drop for Rename {
    fn drop(&mut self) {
        claim(&mut unfinished(), &self.from);
    }
}

enum Target {
    Stream,
    File(PathBuf, Option<Permissions>),
}

impl Output {
    pub fn create(path: &Path) -> io::Result<Self> {
        match Target::of(path)? {
            Target::Stream => {
                Ok(Self { file: File::options().append(true).open(path)?, pending: None })
            }
            Target::File(target, permissions) => Self::beside(target, permissions),
        }
    }

    /// Whether [`create`](Self::create) would work. A pipe is not opened: its reader would see
    /// the end when it was closed.
    pub fn probe(path: &Path) -> io::Result<()> {
        match Target::of(path)? {
            Target::Stream => Ok(()),
            Target::File(target, permissions) => Self::beside(target, permissions).map(drop),
        }
    }

    fn beside(target: PathBuf, permissions: Option<Permissions>) -> io::Result<Self> {
        let folder = target.parent().unwrap_or(&target);
        let mut list = unfinished();
        // Opened as any new file is, so that the umask decides its permissions.
        let (file, temporary) = (tempfile::Builder::new().prefix(".outsize-").suffix(".tmp"))
            .make_in(folder, |path| File::create_new(path))?
            .into_parts();
        if let Some(permissions) = permissions {
            // Some file systems have no modes, which is no reason to lose a result.
            let _ = file.set_permissions(permissions);
        }
        let pending = Some(Rename { from: temporary.to_path_buf(), to: target });
        list.push(temporary);
        Ok(Self { file, pending })
    }

    pub fn publish(self) -> io::Result<()> {
        let Some(rename) = self.pending else { return Ok(()) };
        // A full network disk may say so only now, while the old file is still whole.
        self.file.sync_data()?;
        drop(self.file);
        let mut list = unfinished();
        let temporary = claim(&mut list, &rename.from).ok_or(io::ErrorKind::NotFound)?;
        let outcome = temporary.persist(&rename.to).map_err(|failure| failure.error);
        drop(list);
        outcome
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Target {
    fn of(path: &Path) -> io::Result<Self> {
        match fs::metadata(path) {
            Ok(_) if OPEN_FILES.iter().any(|name| path.starts_with(name)) => Ok(Self::Stream),
            Ok(existing) if existing.is_dir() => Err(io::Error::other("it is a directory")),
            Ok(existing) if existing.is_file() => {
                // A rename would replace even a file that its owner has protected.
                File::options().write(true).open(path)?;
                Ok(Self::File(fs::canonicalize(path)?, Some(existing.permissions())))
            }
            Ok(_) => Ok(Self::Stream),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Self::new_file(path),
            Err(error) => Err(error),
        }
    }

    fn new_file(path: &Path) -> io::Result<Self> {
        if path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::Error::other("it names a directory"));
        }
        let path = std::path::absolute(path)?;
        let folder = path.parent().unwrap_or(&path);
        match fs::read_link(&path) {
            Ok(link) => Self::of(&folder.join(link)),
            Err(_) if folder.is_dir() => Ok(Self::File(path, None)),
            Err(_) => Err(io::Error::other(format!("there is no directory {}", folder.display()))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_output_that_is_dropped_leaves_only_the_old_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.npy");
        fs::write(&path, "old").unwrap();
        let mut output = Output::create(&path).unwrap();
        output.write_all(b"new").unwrap();
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
        drop(output);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        assert_eq!(fs::read(&path).unwrap(), b"old");
    }
}
