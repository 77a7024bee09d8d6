//! The shell commands beside `call` and `doctor`.

pub(crate) mod backup;
pub(crate) mod import;
pub(crate) mod sync;
mod words;
