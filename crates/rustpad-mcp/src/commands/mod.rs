//! The shell commands, one to a file.

mod forget;
mod sync;

pub(crate) use self::{forget::Forget, sync::SyncFile};
