//! `list_changes`.

use std::sync::Arc;

use mcp_kit::{Call, Spec, Tool, ToolError, shorten};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::service::Linkwarden;

const DEFAULT_LIMIT: usize = 20;
const SUMMARY_CHARS: usize = 400;

pub(crate) struct ListChanges;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    /// Default: 20
    #[schemars(range(min = 1, max = 200))]
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    /// Newest first.
    changes: Vec<ListedChange>,
    /// Whether there are older ones.
    has_more: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
struct ListedChange {
    change_id: u32,
    time: String,
    tool: String,
    /// What the call set out to do.
    summary: String,
    /// It broke off, or some of it failed.
    incomplete: Option<bool>,
    /// The change that took it back.
    undone_by: Option<u32>,
    irreversible: Option<bool>,
}

impl Tool for ListChanges {
    type Service = Linkwarden;
    type Input = Input;
    type Output = Output;
    const SPEC: Spec = Spec::read(
        "list_changes",
        "List recent changes",
        "List the writes that were made through this server in the last 30 days, in words, each \
         with its change_id for undo_change. Edits made in Linkwarden itself are not listed.",
    )
    .extra();

    async fn run(service: &Arc<Linkwarden>, input: Input, _: &Call) -> Result<Output, ToolError> {
        // Read anew, so that a revoked token is told nothing.
        let account = service.api.account().await?;
        let history = service.writes.history(&service.data, &account).await?;
        let limit = input.limit.unwrap_or(DEFAULT_LIMIT);
        let entries = history.recent(limit + 1)?;
        let has_more = (entries.len() > limit).then_some(true);
        let changes = entries.into_iter().take(limit).map(|entry| ListedChange {
            change_id: entry.id,
            time: entry.time.to_string(),
            tool: entry.tool,
            summary: shorten(&entry.summary, SUMMARY_CHARS),
            incomplete: (!entry.is_complete).then_some(true),
            undone_by: entry.undone_by,
            irreversible: (!entry.is_reversible).then_some(true),
        });
        Ok(Output {
            changes: changes.collect(),
            has_more,
        })
    }
}
