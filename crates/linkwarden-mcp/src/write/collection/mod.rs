//! Collections.

pub(super) mod apply;
pub(crate) mod place;
pub(super) mod plan;
