//! Importing a file or a backup: read it, compare it with the library, and make what is missing.

mod columns;
mod formats;
mod load;
mod plan;
mod read;
mod source;

pub(crate) use load::{Outcome, load};
pub(crate) use plan::{Existing, Plan};
pub(crate) use read::read;
pub(crate) use source::Source;
