//! What is kept on disk.

#![allow(dead_code, unused_imports, reason = "the history will use it")]

mod copy;
mod document;
mod error;
mod folder;
mod index;
mod index_reader;
mod links;
mod lock;
mod replica;

pub(crate) use self::{
    copy::LibraryCopy,
    document::Field,
    error::StoreError,
    folder::{DATA_DIR, DataDir, Folder},
    index::COMMIT_BYTES,
    index_reader::{IndexReader, Occurrence, Pattern},
    links::Fetched,
    lock::{Lock, LockGuard},
    replica::{HighlightState, Listing, PAGE_BREAK, Replica, StoredHighlight, Text},
};
