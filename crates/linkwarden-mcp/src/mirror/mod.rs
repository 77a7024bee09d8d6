//! The library as this process knows it, and how that is fetched and kept fresh.
//!
//! [`Mirror::find`] is the way in. It takes a shortcut where the query has one (`narrow`).
//! Otherwise it uses the copy of the whole library (`whole`), which is read once (`load`) and
//! checked against Linkwarden on every call (`check`). What lists leave out, archive state and
//! articles, is then read for just the links that need it (`details`).

mod check;
mod details;
mod duplicates;
mod find;
mod indexer;
mod journal;
mod load;
mod narrow;
mod reads;
pub(crate) mod tags;
mod unfinished;
mod walk;
mod whole;

use std::sync::Arc;

use mcp_kit::ToolError;
use parking_lot::Mutex;

pub(crate) use find::{Archives, Coverage, Found, Search, scan_bytes};
pub(crate) use journal::Touched;
pub(crate) use reads::{FirstLinks, blanked, first_links, intact, read_tree};

use crate::library::text_index::TextIndex;

/// How many requests one job has under way. Linkwarden often runs on a small machine.
const SIDE_BY_SIDE: usize = 4;

/// The in-memory copy of the library, which is empty until a call needs it.
#[derive(Default)]
pub(crate) struct Mirror {
    state: Arc<Mutex<whole::State>>,
    /// Held during a check, so that all who arrive meanwhile share the next one.
    checking: tokio::sync::Mutex<()>,
    /// Held while details are read, so that none is read twice.
    detailing: tokio::sync::Mutex<()>,
    text_index: Arc<TextIndex>,
}

/// A write under way. See [`Mirror::touching`].
#[must_use = "it must be held until the write has ended"]
pub(crate) struct Touching<'a> {
    mirror: &'a Mirror,
    touched: Touched,
}

impl Mirror {
    /// Makes a write show in the next call. Hold the guard until the write has ended, however it
    /// ends. New links and changes to collections need none: every call looks for those.
    pub(crate) fn touching(&self, touched: Touched) -> Touching<'_> {
        Touching {
            mirror: self,
            touched,
        }
    }
}

impl Drop for Touching<'_> {
    fn drop(&mut self) {
        self.mirror.state.lock().record(&self.touched);
    }
}

fn interrupted() -> ToolError {
    ToolError::new("Reading the library failed inside this server. Try again.")
}
