//! A pad's edit log, and how operations get into it.

mod checkpoints;
mod history;
mod recorder;

pub(super) use self::history::{Step, version_of};
pub(crate) use self::{
    history::{Author, Log, NotFound, Snapshot},
    recorder::{InvalidOperation, Recorder},
};
