//! Ids, and what a member may do.

use serde::{Deserialize, Serialize};

/// The id of any row.
pub type Id = i64;

/// What a member may do with a collection's links.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rights {
    /// Add links.
    pub can_create: bool,
    /// Edit and highlight them.
    pub can_update: bool,
    /// Delete them.
    pub can_delete: bool,
}

impl Rights {
    /// Only look and pin.
    pub const READ: Self = Self {
        can_create: false,
        can_update: false,
        can_delete: false,
    };
    /// Everything that a member can be allowed.
    pub const ALL: Self = Self {
        can_create: true,
        can_update: true,
        can_delete: true,
    };
}
