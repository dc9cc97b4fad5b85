//! Decoded chunks of which a read used only a part, since the next read often wants the rest.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use lru::LruCache;
use parking_lot::Mutex;

use super::{ALWAYS_ALLOWED, Chunk};

/// What a chunk takes beside its bytes.
const OVERHEAD: usize = 256;

struct Cache {
    /// By shelf and number.
    chunks: LruCache<(usize, usize), Arc<Chunk>>,
    bytes: usize,
}

static CACHE: LazyLock<Mutex<Cache>> =
    LazyLock::new(|| Mutex::new(Cache { chunks: LruCache::unbounded(), bytes: 0 }));

/// One array's part of the cache.
pub(super) struct Shelf(usize);

impl Shelf {
    pub fn new() -> Self {
        static SHELVES: AtomicUsize = AtomicUsize::new(0);
        Self(SHELVES.fetch_add(1, Relaxed))
    }

    pub fn get(&self, number: usize) -> Option<Arc<Chunk>> {
        CACHE.lock().chunks.get(&(self.0, number)).cloned()
    }

    /// The latest few stay even if they are larger than `room`, or each tile would decode them again.
    pub fn put(&self, number: usize, chunk: Arc<Chunk>, room: usize) {
        let cache = &mut *CACHE.lock();
        cache.bytes += size(&chunk);
        cache.bytes -= cache.chunks.put((self.0, number), chunk).map_or(0, |old| size(&old));
        let least = |cache: &Cache| if cache.bytes <= ALWAYS_ALLOWED { 3 } else { 1 };
        while cache.bytes > room && cache.chunks.len() > least(cache) {
            cache.bytes -= cache.chunks.pop_lru().map_or(0, |(_, old)| size(&old));
        }
    }
}

impl Drop for Shelf {
    fn drop(&mut self) {
        let cache = &mut *CACHE.lock();
        let own: Vec<_> =
            cache.chunks.iter().map(|(key, _)| *key).filter(|key| key.0 == self.0).collect();
        for key in own {
            cache.bytes -= cache.chunks.pop(&key).map_or(0, |old| size(&old));
        }
    }
}

fn size(chunk: &Chunk) -> usize {
    chunk.bytes.len() + OVERHEAD
}
