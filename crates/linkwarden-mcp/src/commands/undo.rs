//! `linkwarden-mcp undo`.

use std::sync::Arc;

use itertools::Itertools;
use mcp_kit::{Command, Effect, Shell, ToolError};
use serde_json::json;

use crate::service::Linkwarden;
use crate::tools::undo_change::{Input, UndoChange};
use crate::write::flow::in_shell;
use crate::write::status::Status;

pub(crate) struct Undo;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The change_id from a write's question or result. Default: the last change
    change_id: Option<u32>,
}

impl Command for Undo {
    type Service = Linkwarden;
    type Args = Args;
    const NAME: &'static str = "undo";
    const ABOUT: &'static str = "Take back a change";
    const TOOLS: &'static [&'static str] = &["undo_change"];

    async fn run(
        service: &Arc<Linkwarden>,
        Args { change_id }: Args,
        shell: &Shell,
    ) -> Result<(), ToolError> {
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
        let counts = report
            .counts
            .iter()
            .map(|(status, count)| format!("{count} {}", word(*status)));
        shell.print(format!("{}.", counts.format(", ")));
        report.note.into_iter().for_each(|note| shell.print(note));
        if let Some(id) = report.extras.change_id {
            shell.print(format!("This is change {id}."));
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
