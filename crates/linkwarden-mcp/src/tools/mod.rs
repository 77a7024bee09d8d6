//! The tools, one to a file, and the list of them.

mod audit_library;
mod export_links;
mod get_collection;
mod get_current_user;
mod get_dashboard;
mod get_link;
mod get_link_content;
mod get_tag;
mod get_worker_stats;
mod list_collections;
mod list_rss_subscriptions;
mod list_tags;
mod search_links;

use mcp_kit::Catalogue;

use crate::{Linkwarden, prompts};

/// Every tool, in the order in which clients list them.
pub(crate) fn catalogue() -> Catalogue<Linkwarden> {
    Catalogue::default()
        .resource(prompts::ARTICLE)
        .prompt(prompts::TIDY_TAGS)
        .prompt(prompts::FILE_UNSORTED_LINKS)
        .prompt(prompts::ANSWER_FROM_LIBRARY)
        // Reading
        .tool::<search_links::SearchLinks>()
        .tool::<get_link::GetLink>()
        .tool::<get_link_content::GetLinkContent>()
        .tool::<list_collections::ListCollections>()
        .tool::<get_collection::GetCollection>()
        .tool::<list_tags::ListTags>()
        .tool::<get_tag::GetTag>()
        .tool::<get_current_user::GetCurrentUser>()
        .tool::<get_dashboard::GetDashboard>()
        .tool::<list_rss_subscriptions::ListRssSubscriptions>()
        .tool::<get_worker_stats::GetWorkerStats>()
        // Writing
        // Extra
        .tool::<audit_library::AuditLibrary>()
        .tool::<export_links::ExportLinks>()
}
