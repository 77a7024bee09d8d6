//! What a question says about undo. It promises one only where that will work.

use std::time::Duration;

use itertools::Itertools;
use mcp_kit::{Surface, ToolError, Undo};

use super::assess::is_reversible;
use super::files::not_kept;
use super::plan::Plan;
use super::session::Session;
use super::stake::{Kind, Stake};
use crate::history::bin::most_bytes;
use crate::history::store::{History, KEPT_DAYS};
use crate::transfer::files::forecast;

/// Keeping what a deletion loses is announced if it takes longer.
const QUICK: Duration = Duration::from_secs(15);
/// About what reading one link's highlights takes, four at a time.
const HIGHLIGHTS_READ: Duration = Duration::from_millis(10);

/// The sentences on undo. `loses_files` is set if they say that some files may not be kept.
pub(super) async fn undo(
    session: &Session<'_>,
    plan: &Plan,
    stakes: &[Stake],
    (history, id): (&History, u32),
    loses_files: &mut bool,
) -> Result<Undo, ToolError> {
    let has_bin = history.bin().is_some();
    let has_tool =
        session.service.writes.has_undo_tool && session.call.surface() != Surface::CommandLine;
    if !is_reversible(plan, has_bin) || !(has_bin || has_tool) {
        return Ok(Undo::Impossible);
    }
    let mut sentences = vec![match (has_tool, has_bin) {
        (true, true) => format!("undo_change can take this back for {KEPT_DAYS} days."),
        (true, false) => "undo_change can take this back until this server stops.".to_owned(),
        (false, _) => format!(
            "For {KEPT_DAYS} days, the shell command `linkwarden-mcp undo {id}` takes this back."
        ),
    }];
    let losses = stakes.iter().filter(|stake| stake.kind == Kind::Loss);
    sentences.extend(losses.map(|loss| loss.name.clone()).unique());

    let losing_files = plan.links_losing_files();
    let deleted_links = stakes.iter().map(|stake| match stake.kind {
        Kind::DeleteLink => 1,
        Kind::DeleteCollection => stake.counts.links as u32,
        _ => 0,
    });
    let mut time = HIGHLIGHTS_READ * deleted_links.sum();
    if let Some(bin) = history.bin().filter(|_| !losing_files.is_empty()) {
        history.sweep_unclaimed()?;
        let files = forecast(&session.api, &losing_files, bin)
            .await
            .map_err(not_kept)?;
        time += files.time;
        sentences.extend(files.losses.into_iter().map(str::to_owned));
        *loses_files |= files.lacks_files || files.bytes > most_bytes() / 2;
        if history.size()?.1 + files.bytes > most_bytes() {
            sentences.push(
                "The bin will be full, so older changes go and can no longer be undone.".to_owned(),
            );
        }
    } else if !losing_files.is_empty() {
        sentences.push(
            "Saved files do not come back: there is no data folder to keep them in.".to_owned(),
        );
    }
    if *loses_files {
        sentences.push(
            "Some files may be lost for good: the bin takes 1.75 GB of one deletion, and no file \
             that Linkwarden fails to give."
                .to_owned(),
        );
    }
    if time > QUICK {
        let minutes = time.as_secs().div_ceil(60);
        sentences.push(format!(
            "Keeping all this first takes about {minutes} min, and perhaps several calls."
        ));
    }
    Ok(Undo::Possible(sentences.join(" ")))
}
