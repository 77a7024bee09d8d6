//! What the tools share.

pub(super) mod arguments;
pub(super) mod guarded;
pub(super) mod matching;
pub(super) mod refusals;
pub(super) mod report;
pub(super) mod versions;
