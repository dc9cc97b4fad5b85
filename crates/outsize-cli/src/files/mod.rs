//! Files as the command line names them: `FILE[:VARIABLE]`, and the flags that go with that.

mod binding;
mod input;
mod output;

pub use binding::Binding;
pub use input::ReadFlags;
pub use output::{Destination, WriteFlags};
