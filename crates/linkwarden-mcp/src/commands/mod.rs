//! The shell commands beside `call` and `doctor`.

pub(crate) mod backup;
mod cancel;
pub(crate) mod forget;
pub(crate) mod import;
pub(crate) mod sync;
pub(crate) mod undo;
