//! The tools, one to a file.

mod append_to_document;
mod create_document;
mod edit_document;
mod get_document;
mod get_document_changes;
mod get_document_info;
mod get_stats;
mod list_documents;
mod point_at;
mod replace_in_document;
mod revert_document;
mod set_document;
mod set_language;
mod shared;

use mcp_kit::Catalogue;

pub(crate) use self::{get_document::GetDocument, set_document::SetDocument};
use crate::server::Rustpad;

pub(crate) fn catalogue() -> Catalogue<Rustpad> {
    Catalogue::default()
        .tool::<GetDocument>()
        .tool::<get_document_info::GetDocumentInfo>()
        .tool::<get_stats::GetStats>()
        .tool::<create_document::CreateDocument>()
        .guarded::<SetDocument>()
        .tool::<append_to_document::AppendToDocument>()
        .guarded::<replace_in_document::ReplaceInDocument>()
        .tool::<set_language::SetLanguage>()
        .tool::<edit_document::EditDocument>()
        .tool::<get_document_changes::GetDocumentChanges>()
        .guarded::<revert_document::RevertDocument>()
        .tool::<point_at::PointAt>()
        .tool::<list_documents::ListDocuments>()
}
