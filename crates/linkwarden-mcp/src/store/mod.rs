//! What is kept on disk.

mod cached;
mod copy;
mod document;
mod error;
mod folder;
mod index;
mod index_reader;
mod links;
mod lock;
mod replica;
mod tags;
mod typos;

pub(crate) use self::{
    copy::LibraryCopy,
    document::Field,
    error::StoreError,
    folder::{DATA_DIR, DataDir, Folder},
    index::COMMIT_BYTES,
    index_reader::{IndexReader, Occurrence, Pattern},
    links::Fetched,
    lock::{Lock, LockGuard},
    replica::{HighlightStates, Listing, PAGE_BREAK, Replica, StoredHighlight, Text},
    tags::TagListing,
    typos::Typos,
};
#[cfg(test)]
pub(crate) use replica::HighlightState;
