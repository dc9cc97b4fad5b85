//! Compiled kernels on disk. The cache is only ever a short cut: what cannot be read is compiled
//! again, and what cannot be written is forgotten.

use std::io::{self, Write};
use std::path::PathBuf;
use std::{env, fs};

use sha2::{Digest, Sha256};

/// A folder of files, each named by the hash of its key and ending in the hash of its contents.
pub(crate) struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// The cache in `OUTSIZE_CACHE_DIR`, or else in the user's cache folder.
    pub fn locate() -> Option<Self> {
        let chosen = env::var_os("OUTSIZE_CACHE_DIR").filter(|path| !path.is_empty());
        let root =
            chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("outsize")))?;
        Some(Self { folder: root.join("kernels-v1") })
    }

    fn path(&self, key: &str) -> PathBuf {
        self.folder.join(format!("{:x}", Sha256::digest(key)))
    }

    /// The checksum matters: a driver may crash on a damaged binary.
    pub fn read(&self, key: &str) -> Option<Vec<u8>> {
        let file = fs::read(self.path(key)).ok()?;
        let (contents, checksum) = file.split_last_chunk::<32>()?;
        (Sha256::digest(contents)[..] == *checksum).then(|| contents.to_vec())
    }

    pub fn write(&self, key: &str, contents: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(contents)?;
        file.write_all(&Sha256::digest(contents))?;
        file.persist(self.path(key))?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_entry_is_a_miss() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache { folder: root.path().join("kernels") };
        assert_eq!(cache.read("key"), None);
        cache.write("key", b"machine code").unwrap();
        assert_eq!(cache.read("key").as_deref(), Some(&b"machine code"[..]));

        let mut file = fs::read(cache.path("key")).unwrap();
        file[3] ^= 1;
        fs::write(cache.path("key"), &file).unwrap();
        assert_eq!(cache.read("key"), None);
        fs::write(cache.path("key"), b"short").unwrap();
        assert_eq!(cache.read("key"), None);
    }
}
