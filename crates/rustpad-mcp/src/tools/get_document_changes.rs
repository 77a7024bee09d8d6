//! `get_document_changes`.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use mcp_kit::{Call, Document, Spec, Tool, ToolError, scaled};
use schemars::JsonSchema;
use serde::Deserialize;

use super::shared::{
    arguments::{self, Id},
    report::with_diff,
    versions::Versions,
};
use crate::{
    client::SocketError,
    pad::{
        diff,
        draft::Earlier,
        id::PadId,
        runs::{self, Listed},
        state::Pad,
        version::Version,
    },
    server::Rustpad,
    write::TYPING_PAUSE,
};

const MAX_AUTHORS: usize = 20;

pub(super) struct GetDocumentChanges;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    id: Id,
    /// The version to compare the present text with.
    since_version: Option<String>,
    /// Wait up to this long for a change, and then for the typing to pause.
    #[serde(default)]
    #[schemars(range(max = 50))]
    wait_seconds: u64,
}

impl Tool for GetDocumentChanges {
    type Service = Rustpad;
    type Input = Input;
    type Output = Document;
    const SPEC: Spec = Spec::read(
        "get_document_changes",
        "See what changed in a pad",
        "What changed in a pad since a version, as a unified diff with authors. Without since_version: the recent \
         runs of edits, each with the versions before and after it, by which lost text can be read or restored.",
    )
    .extra();

    async fn run(service: &Arc<Rustpad>, input: Input, call: &Call) -> Result<Document, ToolError> {
        let id = service.pad_id(&input.id.0)?;
        let since = arguments::optional_version("since_version", input.since_version.as_deref())?;
        let mut lease = service.client.open(&id).await?;
        let mut header = Document::new().field("id", &id);
        if input.wait_seconds > 0 {
            let known = match since {
                Some(since) => {
                    let versions = service.versions(&id);
                    let check =
                        move |pad: &Pad| versions.find(pad, "since_version", since).map(|_| since);
                    lease.with_pad(0, check).await?
                }
                None => lease.head().await.version,
            };
            let wait = Duration::from_secs(input.wait_seconds);
            let waited = call
                .wait_for(wait_for_change(service, &id, known), wait)
                .await;
            lease = service.client.open(&id).await?;
            if waited.is_none() {
                let is_same = lease.head().await.version == known;
                header = header.field(
                    "waited",
                    if is_same {
                        "nothing changed in time"
                    } else {
                        "the typing has not paused"
                    },
                );
            }
        }
        match since {
            Some(since) => {
                let versions = service.versions(&id);
                let (header, diff) = lease
                    .with_pad(0, move |pad| diff_since(header, pad, &versions, since))
                    .await?;
                with_diff(header, &diff, call)
            }
            None => Ok(lease.with_pad(0, move |pad| recent_runs(header, pad)).await),
        }
    }
}

/// An error ends the wait early, and shows when the pad is opened for the answer.
async fn wait_for_change(service: &Rustpad, id: &PadId, from: Version) -> Result<(), SocketError> {
    service
        .client
        .changed_from(id, from)
        .await?
        .pause_in_typing(scaled(TYPING_PAUSE))
        .await;
    Ok(())
}

fn diff_since(
    header: Document,
    pad: &Pad,
    versions: &Versions,
    since: Version,
) -> Result<(Document, String), ToolError> {
    let (earlier, head) = (versions.find(pad, "since_version", since)?, pad.log.head());
    let header = header
        .field("version", head.version)
        .field("since_version", since);
    let mut header = header.field("changed", head.version != since);
    let first_edit = match &earlier {
        Earlier::InLog(snapshot) => snapshot.revision,
        Earlier::Stored(_) => {
            let lost = "That version is a kept copy. Rustpad has since restarted or let the pad expire, so not every change has an author.";
            header = header.notice("note", lost);
            0
        }
    };
    let authors: BTreeSet<_> = pad
        .log
        .authors(first_edit)
        .map(|(_, author)| author)
        .collect();
    let labels: BTreeSet<_> = authors
        .into_iter()
        .map(|author| pad.people.label(author))
        .collect();
    for label in labels.iter().take(MAX_AUTHORS) {
        header = header.quoted("author", label);
    }
    if labels.len() > MAX_AUTHORS {
        header = header.field("more_authors", labels.len() - MAX_AUTHORS);
    }
    Ok((header, diff::unified(earlier.text(), &head.text)))
}

fn recent_runs(header: Document, pad: &Pad) -> Document {
    let (runs, total) = runs::recent(&pad.log);
    let header = header.field("version", pad.log.head().version);
    let header = match runs.len() {
        0 => {
            return header.field(
                "runs",
                "none; the log starts over when Rustpad restarts or the pad expires",
            );
        }
        listed if listed < total => header.field(
            "runs",
            format_args!(
                "{listed} of {total}, newest first: the latest ones, then any earlier wipes"
            ),
        ),
        _ => header.field("runs", format_args!("{total}, newest first")),
    };
    let rows = runs.iter().map(|Listed { run, before, after }| {
        format!(
            "version_before={before} version_after={after} \
             author={:?} inserted={} removed={} edits={}{}\n",
            pad.people.label(run.author),
            run.size.inserted,
            run.size.removed,
            run.edits,
            if run.is_wipe() { " wipe" } else { "" }
        )
    });
    header.text(rows.collect::<String>())
}
