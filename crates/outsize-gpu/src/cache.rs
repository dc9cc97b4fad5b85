//! Compiled kernels and profiles on disk. The cache is only ever a short cut: what cannot be read
//! is made again, and what cannot be written is forgotten.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use sha2::{Digest, Sha256};

/// A folder in `OUTSIZE_CACHE_DIR`, or else in the user's cache folder. Each of its files is named
/// by the hash of its key, and ends in the hash of its contents.
pub struct Cache {
    name: &'static str,
}

impl Cache {
    /// The name should end in the version of what it holds.
    pub const fn named(name: &'static str) -> Self {
        Self { name }
    }

    fn path(&self, key: &str) -> Option<PathBuf> {
        let chosen = env::var_os("OUTSIZE_CACHE_DIR").filter(|path| !path.is_empty());
        let root =
            chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("outsize")))?;
        Some(root.join(self.name).join(format!("{:x}", Sha256::digest(key))))
    }

    /// Whether there is an entry, which may yet prove damaged.
    pub fn has(&self, key: &str) -> bool {
        self.path(key).is_some_and(|path| path.is_file())
    }

    /// An entry, unless it is missing or damaged.
    pub fn read(&self, key: &str) -> Option<Vec<u8>> {
        read(&self.path(key)?)
    }

    /// Replaces an entry in one step. A read-only or full disk costs only the next process's time.
    pub fn write(&self, key: &str, contents: &[u8]) {
        self.path(key).map(|path| write(&path, contents));
    }
}

/// The checksum matters: a driver may crash on a damaged binary.
fn read(path: &Path) -> Option<Vec<u8>> {
    let file = path.is_file().then(|| fs::read(path).ok())??;
    let (contents, checksum) = file.split_last_chunk::<32>()?;
    (Sha256::digest(contents)[..] == *checksum).then(|| contents.to_vec())
}

fn write(path: &Path, contents: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(contents)?;
    file.write_all(&Sha256::digest(contents))?;
    file.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_entry_is_a_miss() {
        let root = tempfile::tempdir().unwrap();
        let path = root.path().join("kernels/entry");
        assert_eq!(read(&path), None);
        write(&path, b"machine code").unwrap();
        assert_eq!(read(&path).as_deref(), Some(&b"machine code"[..]));

        let mut file = fs::read(&path).unwrap();
        file[3] ^= 1;
        fs::write(&path, &file).unwrap();
        assert_eq!(read(&path), None);
        fs::write(&path, b"short").unwrap();
        assert_eq!(read(&path), None);
    }
}
