//! The shell commands beside `call` and `doctor`.

pub(crate) mod sync;
