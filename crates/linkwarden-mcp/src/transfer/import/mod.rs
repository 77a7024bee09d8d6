//! Importing a file or a backup: read it, compare it with the library, and make what is missing.

mod columns;
mod formats;
mod load;
mod log;
mod plan;
mod read;
mod source;

pub(crate) use load::load;
pub(crate) use log::Outcome;
pub(crate) use plan::{Existing, Plan};
pub(crate) use read::read;
pub(crate) use source::Source;
