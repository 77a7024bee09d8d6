//! The tools, one to a file, and the list of them.

mod get_collection;
mod get_dashboard;
mod get_tag;
mod list_collections;
mod list_tags;
mod search_links;

use mcp_kit::Catalogue;

use crate::Linkwarden;

/// Every tool, in the order in which clients list them.
pub(crate) fn catalogue() -> Catalogue<Linkwarden> {
    Catalogue::default()
        // Reading
        .tool::<search_links::SearchLinks>()
        .tool::<list_collections::ListCollections>()
        .tool::<get_collection::GetCollection>()
        .tool::<list_tags::ListTags>()
        .tool::<get_tag::GetTag>()
        .tool::<get_dashboard::GetDashboard>()

    // Writing

    // Extra
}
