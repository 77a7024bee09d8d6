//! The one way in which this server writes.
//!
//! A tool turns its input and fresh reads (`session`) into a `plan`: a list of changes, each a
//! record's state before and after. The rest derives from those pairs, in `flow`:
//!
//! 1. The call takes its `turn`.
//! 2. What is at `stake` makes the `question`. After a yes the tool plans again, and goes ahead
//!    only if no more is at stake than was shown.
//! 3. `apply` writes each change into the history, sends it and checks that it landed.
//! 4. The `report` says what became of each item.
//! 5. `revert` merges a change's before, after and now into another plan.
//!
//! What is particular to a subject is in its file: `link`, `tag`, `collection`, `feed`,
//! `highlight` and `files`.

mod apply;
mod assess;
pub(crate) mod collection;
mod execute;
pub(crate) mod feed;
pub(crate) mod files;
pub(crate) mod flow;
mod highlight;
pub(crate) mod input;
pub(crate) mod link;
mod merge;
pub(crate) mod plan;
mod promise;
mod question;
pub(crate) mod recording;
pub(crate) mod report;
pub(crate) mod results;
mod revert;
mod run;
pub(crate) mod session;
pub(crate) mod stake;
pub(crate) mod status;
pub(crate) mod tag;
pub(crate) mod turn;
pub(crate) mod undo;
