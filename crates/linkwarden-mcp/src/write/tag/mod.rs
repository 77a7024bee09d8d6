//! Tags.

pub(super) mod apply;
pub(crate) mod merge;
pub(super) mod plan;
