//! The tools, one to a file, and the list of them.

mod audit_library;
mod bulk_delete_links;
mod bulk_update_links;
mod create_collection;
mod create_highlight;
mod create_link;
mod create_rss_subscription;
mod create_tags;
mod delete_collection;
mod delete_highlight;
mod delete_link;
mod delete_link_preservations;
mod delete_rss_subscription;
mod delete_tags;
mod export_links;
mod get_collection;
mod get_current_user;
mod get_dashboard;
mod get_link;
mod get_link_content;
mod get_tag;
mod get_worker_stats;
mod list_changes;
mod list_collections;
mod list_rss_subscriptions;
mod list_tags;
mod merge_duplicate_links;
mod merge_tags;
mod organize_links;
mod organize_tags;
mod rename_tag;
mod represerve_link;
mod save_links;
mod search_links;
mod set_link_pinned;
pub(crate) mod undo_change;
mod update_collection;
mod update_link;

use mcp_kit::Catalogue;

use crate::write::flow::{Guarded, Unguarded};
use crate::{Linkwarden, prompts};

/// Every tool, in the order in which clients list them.
pub(crate) fn catalogue() -> Catalogue<Linkwarden> {
    Catalogue::default()
        .resource(prompts::ARTICLE)
        .prompt(prompts::TIDY_TAGS)
        .prompt(prompts::FILE_UNSORTED_LINKS)
        .prompt(prompts::ANSWER_FROM_LIBRARY)
        .command::<crate::commands::backup::Backup>()
        .command::<crate::commands::import::Import>()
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
        .tool::<Unguarded<create_link::CreateLink>>()
        .guarded::<Guarded<update_link::UpdateLink>>()
        .tool::<Unguarded<set_link_pinned::SetLinkPinned>>()
        .guarded::<Guarded<delete_link::DeleteLink>>()
        .guarded::<Guarded<bulk_update_links::BulkUpdateLinks>>()
        .guarded::<Guarded<bulk_delete_links::BulkDeleteLinks>>()
        .guarded::<Guarded<represerve_link::RepreserveLink>>()
        .guarded::<Guarded<delete_link_preservations::DeleteLinkPreservations>>()
        .tool::<Unguarded<create_collection::CreateCollection>>()
        .guarded::<Guarded<update_collection::UpdateCollection>>()
        .guarded::<Guarded<delete_collection::DeleteCollection>>()
        .guarded::<Guarded<create_tags::CreateTags>>()
        .guarded::<Guarded<rename_tag::RenameTag>>()
        .guarded::<Guarded<delete_tags::DeleteTags>>()
        .guarded::<Guarded<merge_tags::MergeTags>>()
        .tool::<Unguarded<create_rss_subscription::CreateRssSubscription>>()
        .guarded::<Guarded<delete_rss_subscription::DeleteRssSubscription>>()
        // Extra
        .tool::<audit_library::AuditLibrary>()
        .tool::<export_links::ExportLinks>()
        .tool::<list_changes::ListChanges>()
        .tool::<Unguarded<save_links::SaveLinks>>()
        .guarded::<Guarded<organize_links::OrganizeLinks>>()
        .guarded::<Guarded<organize_tags::OrganizeTags>>()
        .guarded::<Guarded<merge_duplicate_links::MergeDuplicateLinks>>()
        .tool::<Unguarded<create_highlight::CreateHighlight>>()
        .guarded::<Guarded<delete_highlight::DeleteHighlight>>()
        .guarded::<Guarded<undo_change::UndoChange>>()
        .command::<crate::commands::sync::SyncCommand>()
        .command::<crate::commands::undo::Undo>()
        .command::<crate::commands::forget::Forget>()
}
