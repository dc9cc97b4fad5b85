//! Every file operation that depends on the operating system. Where one is missing, the fallback
//! is slower or less tidy, never wrong.

use std::fs::{File, Metadata};
use std::io;
use std::ops::Range;
use std::path::Path;

use outsize_core::counters::{BYTES_READ, BYTES_WRITTEN};

pub use system::{create_unnamed, exchange, flush, is_in_memory, name, release};

/// Like `read_exact`, at a position, so that threads can share the file.
pub fn read_at(file: &File, mut at: usize, mut into: &mut [u8]) -> io::Result<()> {
    BYTES_READ.add(into.len());
    while !into.is_empty() {
        #[cfg(unix)]
        let outcome = std::os::unix::fs::FileExt::read_at(file, into, at as u64);
        #[cfg(windows)]
        let outcome = std::os::windows::fs::FileExt::seek_read(file, into, at as u64);
        let count = progress(outcome, io::ErrorKind::UnexpectedEof)?;
        (at, into) = (at + count, &mut into[count..]);
    }
    Ok(())
}

/// Like `write_all`, at a position.
pub fn write_at(file: &File, mut at: usize, mut from: &[u8]) -> io::Result<()> {
    BYTES_WRITTEN.add(from.len());
    while !from.is_empty() {
        #[cfg(unix)]
        let outcome = std::os::unix::fs::FileExt::write_at(file, from, at as u64);
        #[cfg(windows)]
        let outcome = std::os::windows::fs::FileExt::seek_write(file, from, at as u64);
        let count = progress(outcome, io::ErrorKind::WriteZero)?;
        (at, from) = (at + count, &from[count..]);
    }
    Ok(())
}

fn progress(outcome: io::Result<usize>, stuck: io::ErrorKind) -> io::Result<usize> {
    match outcome {
        Ok(0) => Err(stuck.into()),
        Err(error) if error.kind() == io::ErrorKind::Interrupted => Ok(0),
        other => other,
    }
}

/// Bytes that this user may still write in a folder, if the system says.
pub fn free_space(folder: &Path) -> Option<usize> {
    crate::unnamed::settle();
    #[cfg(unix)]
    if let Ok(system) = rustix::fs::statvfs(folder)
        && system.f_blocks > 0
    {
        return Some(system.f_bavail.saturating_mul(system.f_frsize) as usize);
    }
    let _ = folder;
    None
}

/// How many files the process may have open.
pub fn most_open_files() -> usize {
    #[cfg(unix)]
    if let Some(limit) = rustix::process::getrlimit(rustix::process::Resource::Nofile).current {
        return limit as usize;
    }
    usize::MAX
}

/// Waits until the disk has the names in a folder and in those within it, where that can be asked.
pub fn sync_folders(folder: &Path) -> io::Result<()> {
    for entry in folder.read_dir()?.collect::<io::Result<Vec<_>>>()? {
        if entry.file_type()?.is_dir() {
            sync_folders(&entry.path())?;
        }
    }
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// What tells a file from another that has taken its name, where the system says.
pub fn identity(file: &Metadata) -> Option<(u64, u64)> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        Some((file.dev(), file.ino()))
    }
    #[cfg(not(unix))]
    {
        let _ = file;
        None
    }
}

/// Whether a file's time of modification may have been put back, as `cp -p` does: the system has
/// noted a change that no new name, link, mode or owner explains.
pub fn was_backdated(path: &Path, before: &Metadata, now: &Metadata) -> bool {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let stamp = |file: &Metadata| (file.ctime(), file.ctime_nsec());
        let rest = |file: &Metadata| {
            (file.dev(), file.ino(), file.nlink(), file.mode(), file.uid(), file.gid())
        };
        stamp(before) != stamp(now)
            && path.metadata().is_ok_and(|named| rest(&named) == rest(before))
    }
    #[cfg(not(unix))]
    {
        let _ = (path, before, now);
        false
    }
}

/// Makes the file hold these bytes, so that a full disk shows now and not half way through.
pub fn reserve(file: &File, bytes: Range<usize>) -> io::Result<()> {
    match system::allocate(file, &bytes) {
        Err(error) if error.kind() != io::ErrorKind::Unsupported => Err(error),
        _ if file.metadata()?.len() < bytes.end as u64 => file.set_len(bytes.end as u64),
        _ => Ok(()),
    }
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
mod system {
    use std::os::fd::AsRawFd;

    use rustix::fs::{self, AtFlags, CWD, FallocateFlags, Mode, OFlags};

    use super::*;

    /// A file in `folder` that vanishes with the process, unless it is given a [`name`].
    pub fn create_unnamed(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        let file = File::from(fs::open(folder, flags, Mode::from(0o666)).ok()?);
        std::fs::metadata(in_proc(&file)).is_ok().then_some(file)
    }

    /// Links such a file to a path that does not exist.
    pub fn name(file: &File, path: &Path) -> io::Result<()> {
        Ok(fs::linkat(CWD, in_proc(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn in_proc(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }

    /// Swaps two names in one step.
    pub fn exchange(a: &Path, b: &Path) -> io::Result<()> {
        Ok(fs::renameat_with(CWD, a, CWD, b, fs::RenameFlags::EXCHANGE)?)
    }

    /// Whether a folder's files take RAM.
    pub fn is_in_memory(folder: &Path) -> bool {
        const TMPFS_AND_RAMFS: [u32; 2] = [0x0102_1994, 0x8584_58f6];
        fs::statfs(folder).is_ok_and(|system| TMPFS_AND_RAMFS.contains(&(system.f_type as u32)))
    }

    pub fn allocate(file: &File, bytes: &Range<usize>) -> io::Result<()> {
        let (start, len) = (bytes.start as u64, bytes.len() as u64);
        Ok(rustix::io::retry_on_intr(|| fs::fallocate(file, FallocateFlags::empty(), start, len))?)
    }

    /// Gives the disk back the space of these bytes.
    pub fn release(file: &File, bytes: Range<usize>) {
        let flags = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
        let _ = fs::fallocate(file, flags, bytes.start as u64, bytes.len() as u64);
    }

    /// Starts writing these bytes to the disk, and maybe `waits` for that.
    pub fn flush(file: &File, bytes: Range<usize>, waits: bool) -> io::Result<()> {
        let wait = libc::SYNC_FILE_RANGE_WAIT_BEFORE | libc::SYNC_FILE_RANGE_WAIT_AFTER;
        let flags = libc::SYNC_FILE_RANGE_WRITE | if waits { wait } else { 0 };
        let (start, len) = (bytes.start as _, bytes.len() as _);
        // SAFETY: the descriptor is open, and the call touches no memory.
        if unsafe { libc::sync_file_range(file.as_raw_fd(), start, len, flags) } == 0 {
            return Ok(());
        }
        // A failed write is reported only once, and this may be it. Other refusals are harmless.
        let error = io::Error::last_os_error();
        match error.raw_os_error() {
            Some(libc::EIO | libc::ENOSPC | libc::EDQUOT) => Err(error),
            _ => Ok(()),
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use super::*;

    pub fn create_unnamed(_: &Path) -> Option<File> {
        None
    }

    pub fn name(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn exchange(_: &Path, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn is_in_memory(_: &Path) -> bool {
        false
    }

    pub fn allocate(_: &File, _: &Range<usize>) -> io::Result<()> {
        Ok(())
    }

    pub fn release(_: &File, _: Range<usize>) {}

    pub fn flush(_: &File, _: Range<usize>, _: bool) -> io::Result<()> {
        Ok(())
    }
}
