//! What is kept on disk.

#![expect(
    dead_code,
    unused_imports,
    reason = "the copy and the history will use it"
)]

mod folder;
mod lock;

pub(crate) use self::{
    folder::{DATA_DIR, DataDir, Folder},
    lock::{Lock, LockGuard},
};
