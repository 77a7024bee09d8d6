//! Links: one file for each thing that can happen to one, with its planning and its request.

pub(super) mod bulk;
pub(crate) mod create;
pub(super) mod delete;
pub(crate) mod edit;
pub(super) mod highlights;
pub(super) mod stakes;
pub(super) mod update;
