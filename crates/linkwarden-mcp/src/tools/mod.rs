//! The tools, one to a file, and the list of them.

use mcp_kit::Catalogue;

use crate::Linkwarden;

/// Every tool, in the order in which clients list them.
pub(crate) fn catalogue() -> Catalogue<Linkwarden> {
    Catalogue::default()
    // Reading

    // Writing

    // Extra
}
