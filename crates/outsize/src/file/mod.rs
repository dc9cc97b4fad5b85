//! Arrays from files and to them.

mod load;
mod save;

pub use load::{Loading, info, load};
pub use outsize_io::{Column, Contents, Entry, TextColumn};
pub use save::{Saving, save};
