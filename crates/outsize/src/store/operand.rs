//! An array as a pass uses it.

use std::sync::Arc;

use super::Storage;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Read,
    /// Written where it is.
    Write,
    /// Given a home, and then written.
    Create,
}

#[derive(Clone)]
pub(crate) struct Operand {
    pub storage: Arc<Storage>,
    pub role: Role,
}

impl Operand {
    /// `sources` to read, and then `targets`.
    pub fn list(sources: &[Arc<Storage>], targets: &[Self]) -> Vec<Self> {
        let read = |storage: &Arc<Storage>| Self { storage: storage.clone(), role: Role::Read };
        sources.iter().map(read).chain(targets.iter().cloned()).collect()
    }
}
