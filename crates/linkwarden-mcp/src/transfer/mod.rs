//! Links in and out: export, import, backup, and what the bin shares with them.

pub(crate) mod export;
