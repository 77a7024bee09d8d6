//! The one way in which this server writes.
//!
//! A [`WriteTool`] turns its input and freshly read state ([`Reader`]) into a [`Plan`]: a list of
//! changes, and of the items that the caller will hear about. The rest is shared (`flow`):
//!
//! 1. The call waits for others that touch the same things (`claims`).
//! 2. If the plan puts something at stake, a person is asked (`assess`, `question`). After a yes
//!    the tool plans again, and goes ahead only if nothing more is at stake than was shown.
//! 3. The changes are applied, additions first, and verified (`apply`).
//! 4. Their inverses (`reversal`) go into the `history`, from which `undo` makes another plan.
//! 5. Each item is reported (`account`, `report`).

mod account;
mod apply;
mod assess;
mod change;
mod claims;
mod flow;
mod history;
pub(crate) mod input;
mod plan;
mod question;
mod reader;
mod report;
mod reversal;
mod stakes;
mod undo;

use std::sync::atomic::AtomicU64;

use mcp_kit::{Setup, Surface};
use parking_lot::Mutex;

pub(crate) use account::Status;
pub(crate) use assess::holds_upload;
pub(crate) use change::{Change, DoomedTree, Ref};
pub(crate) use claims::Claim;
pub(crate) use flow::{Guarded, Unguarded, WriteTool};
pub(crate) use plan::{
    Destination, Item, LinkChanges, NewLink, Plan, Problem, Right, TagMerge, found,
};
pub(crate) use question::count;
pub(crate) use reader::Reader;
pub(crate) use report::{BatchReport, CollectionReport, LinkReport, SingleReport};
pub(crate) use undo::plan_undo;

/// What the write tools share between calls.
pub(crate) struct Writes {
    /// Held by a call from its first read to its last write.
    calls: claims::Claims,
    /// Held around one request that makes a name, so that a slow call does not hold it for long.
    names: claims::Claims,
    /// Counts attempts to make a collection, by which a call can tell that its list is still whole.
    collections_made: AtomicU64,
    /// Kept only where `undo_change` could use it.
    history: Option<Mutex<history::History>>,
}

impl Writes {
    /// Starts with nothing claimed and nothing to undo.
    pub(crate) fn new(setup: &Setup) -> Self {
        let can_undo =
            setup.tools.contains(&"undo_change") && setup.surface != Surface::CommandLine;
        Self {
            calls: claims::Claims::default(),
            names: claims::Claims::default(),
            collections_made: AtomicU64::new(0),
            history: can_undo.then(Mutex::default),
        }
    }
}
