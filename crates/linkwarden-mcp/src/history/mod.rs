//! The history of changes and the bin of kept files. They are the user's data: see
//! docs/tidying.md for their format.

pub(crate) mod bin;
pub(crate) mod change;
pub(crate) mod store;
