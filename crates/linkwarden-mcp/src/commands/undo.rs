//! `linkwarden-mcp undo`.

use std::sync::Arc;

use itertools::Itertools;
use mcp_kit::{Command, Effect, Shell, ToolError, one_line};
use serde_json::json;

use crate::service::Linkwarden;
use crate::tools::undo_change::{Input, UndoChange};
use crate::write::flow::in_shell;
use crate::write::status::Status;

const SUMMARY_CHARS: usize = 200;

pub(crate) struct Undo;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The change's id. Default: the newest that is neither undone nor an undo. To redo, give the
    /// undo's id
    change_id: Option<u32>,
    /// Only list the changes of the last 30 days, oldest first, with their ids
    #[arg(long, conflicts_with = "change_id")]
    list: bool,
}

impl Command for Undo {
    type Service = Linkwarden;
    type Args = Args;
    const NAME: &'static str = "undo";
    const ABOUT: &'static str = "Take back a change";
    const TOOLS: &'static [&'static str] = &["undo_change"];

    async fn run(
        service: &Arc<Linkwarden>,
        Args { change_id, list }: Args,
        shell: &Shell,
    ) -> Result<(), ToolError> {
        if list {
            return print_changes(service, shell).await;
        }
        let report = in_shell::<UndoChange>(service, Input { change_id }, shell).await?;
        let word = |status: Status| json!(status).as_str().unwrap_or_default().replace('_', " ");
        for result in report
            .results
            .iter()
            .filter(|result| !result.status.is_success() || result.note.is_some())
        {
            let [name, note] =
                [&result.name, &result.note].map(|text| text.as_deref().unwrap_or_default());
            shell.warn(format!(
                "{} {name:?}: {}. {note}",
                result.kind.unwrap_or_default(),
                word(result.status)
            ));
        }
        report
            .note
            .iter()
            .for_each(|note| shell.print(one_line(note, usize::MAX)));
        let counts = report
            .counts
            .iter()
            .map(|(status, count)| format!("{count} {}", word(*status)));
        shell.print(format!("{}.", counts.format(", ")));
        if let Some(id) = report.extras.change_id {
            shell.print(format!("This undo is change {id}."));
        }
        match report.counts.keys().any(|status| status.is_failure()) {
            true => {
                Err(ToolError::new("Not all of it was taken back.").with_effect(
                    match report.extras.change_id {
                        Some(_) => Effect::Changed,
                        None => Effect::Unchanged,
                    },
                ))
            }
            false => Ok(()),
        }
    }
}

async fn print_changes(service: &Linkwarden, shell: &Shell) -> Result<(), ToolError> {
    // Read anew, so that a revoked token is told nothing.
    let account = service.api.account().await?;
    let history = service.writes.history(&service.data, &account).await?;
    let entries = history.recent(usize::MAX)?;
    if entries.is_empty() {
        shell.warn("The history is empty.");
    }
    for entry in entries.iter().rev() {
        let state = match entry.undone_by {
            Some(by) => format!(" (undone by {by})"),
            None if !entry.is_reversible => " (cannot be undone)".to_owned(),
            None if !entry.is_complete => " (incomplete)".to_owned(),
            None => String::new(),
        };
        let summary = one_line(&entry.summary, SUMMARY_CHARS);
        shell.print(format!("{}  {}  {summary}{state}", entry.id, entry.time));
    }
    Ok(())
}
