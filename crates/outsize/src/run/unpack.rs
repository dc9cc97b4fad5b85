//! Spills what a file in chunks decodes to, once it has been read against its grain for too long.

use std::sync::Arc;

use outsize_core::{DType, Result};
use outsize_io::spill;

use super::stream;
use crate::graph::Node;
use crate::progress::Request;
use crate::store::{Piece, Storage, Tier, rehearsal};

/// The passes that may be decoded in vain first. Unpacking costs about as much.
const PATIENCE: usize = 2;

/// Does nothing if there is no room for it.
pub(super) fn if_wasteful(storage: &Arc<Storage>, request: &Request) -> Result<()> {
    let (host, len) = (Tier::host(), storage.len);
    if rehearsal::is_on() || !storage.is_chunked(host) {
        return Ok(());
    }
    let (pieces, folder) = (storage.pieces(host)?, request.settings.spill_folder());
    let Some(chunked) =
        pieces.chunked().filter(|file| file.has_wasted(len.saturating_mul(PATIENCE)))
    else {
        return Ok(());
    };
    let fits = spill::free_space(folder).is_none_or(|free| len < free / 2);
    let Some(Ok(disk)) = fits.then(|| spill::allocate(folder, len)) else { return Ok(()) };

    let itemsize = chunked.grid().itemsize();
    let dtype =
        DType::ALL[1..].iter().find(|dtype| dtype.itemsize() == itemsize).expect("it holds one");
    let elements = Node::stored(&[len / itemsize], *dtype, storage.clone());
    stream(&elements, Storage::on_disk(len, disk.clone()), request)?;
    storage.rehouse(vec![Piece::on_disk(0..len, disk)]);
    Ok(())
}
