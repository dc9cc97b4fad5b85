//! Files that have no name, and getting rid of them without a wait.
//!
//! Freeing a gigabyte takes a file system a good part of a second, in whichever thread lets go last.

use std::fs::File;
use std::ops::Deref;
use std::process::{Command, Stdio};
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};

use parking_lot::Mutex;

/// Fewer bytes are freed on the spot.
pub const QUICKLY_FREED: usize = 64 << 20;

static FILES: Mutex<Vec<Weak<File>>> = Mutex::new(Vec::new());
static FREEING: Mutex<Vec<JoinHandle<()>>> = Mutex::new(Vec::new());

/// An open file. If it has no name, closing it does not wait for its space to be freed.
pub struct Handle(Option<Arc<File>>);

impl Handle {
    pub fn named(file: File) -> Self {
        Self(Some(Arc::new(file)))
    }

    pub fn unnamed(file: File) -> Self {
        let (file, mut files) = (Arc::new(file), FILES.lock());
        files.retain(|file| file.strong_count() > 0);
        files.push(Arc::downgrade(&file));
        Self(Some(file))
    }
}

impl Deref for Handle {
    type Target = File;

    fn deref(&self) -> &File {
        self.0.as_ref().expect("it is taken only when dropped")
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        discard(len(self), self.0.take());
    }
}

fn len(file: &File) -> usize {
    file.metadata().map_or(0, |file| file.len() as usize)
}

/// Drops something that frees so many `bytes`, on another thread if they are many.
pub fn discard(bytes: usize, owner: impl Send + 'static) {
    if bytes > QUICKLY_FREED {
        let spawned = thread::Builder::new().spawn(move || drop(owner));
        let mut freeing = FREEING.lock();
        freeing.retain(|thread| !thread.is_finished());
        freeing.extend(spawned);
    }
}

/// Waits until all that was discarded is free.
pub fn settle() {
    // The lock is let go each time, since what is freed may discard more.
    std::iter::from_fn(|| FREEING.lock().pop()).for_each(|thread| drop(thread.join()));
}

/// Has each large file outlive this process by a second, so that the process can end at once.
pub fn hand_over() {
    let files = FILES.lock().iter().filter_map(Weak::upgrade).collect::<Vec<_>>();
    for file in files
        .iter()
        .filter_map(|file| file.try_clone().ok())
        .filter(|file| len(file) > QUICKLY_FREED)
    {
        // Without such a command, this process frees the file itself.
        let _ = Command::new("sleep")
            .arg("1")
            .stdin(file)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn();
    }
}
