//! Reading the highlights of links that are to be deleted, so that an undo can bring them back.

use tokio::time::Instant;

use crate::api::{ApiError, Highlight, LinkId, REQUESTS_AT_ONCE};
use crate::history::change::{Change, HighlightState, Pair};
use crate::write::plan::Plan;
use crate::write::run::Run;
use crate::write::session::Session;
use crate::write::stake::Highlights;
use crate::write::status::Problem;

/// The highlights of this many links take a few seconds, for which any call has room.
const READ_AT_A_STRETCH: usize = 400;

/// Reads the highlights in a collection that is too large for its deletion to read them all, but for
/// those of the newest links. If the time is up first, gives how many links of how many are done.
pub(in crate::write) async fn read_ahead(
    session: &Session<'_>,
    plan: &Plan,
    until: Option<Instant>,
) -> Result<Option<(usize, usize)>, ApiError> {
    let Some(shown) = session.shown else {
        return Ok(None);
    };
    let implied = plan.steps.iter().flat_map(|step| &step.implied);
    let links = implied.filter(|change| matches!(change, Change::Link(_)) && change.deletes());
    let mut unread: Vec<_> = links.filter_map(Change::id).map(LinkId).collect();
    let total = unread.len();
    unread.retain(|id| !shown.highlights.lock().contains_key(id));
    while unread.len() > READ_AT_A_STRETCH {
        let next: Vec<_> = unread
            .drain(..READ_AT_A_STRETCH.min(unread.len() - READ_AT_A_STRETCH))
            .collect();
        let read = session.highlights(&next).await?;
        shown.highlights.lock().extend(read);
        if until.is_some_and(|until| until < Instant::now()) {
            return Ok(Some((total - unread.len(), total)));
        }
    }
    Ok(None)
}

fn read_ahead_so_far(session: &Session<'_>) -> Highlights {
    let read = session.shown.map(|shown| shown.highlights.lock().clone());
    read.unwrap_or_default()
}

/// Reads the highlights of links that are about to go, and `records` together with the last of
/// them. Linkwarden gives highlights only link by link.
pub(in crate::write) async fn with_highlights<T>(
    run: &Run<'_>,
    ids: &[LinkId],
    records: impl Future<Output = Result<T, ApiError>>,
) -> Result<(Highlights, T), Problem> {
    let planned = ids
        .iter()
        .map(|id| Some((*id, run.plan.highlights.get(id)?.clone())));
    if let Some(planned) = planned.collect::<Option<_>>().filter(|_| run.is_fresh()) {
        return Ok((planned, records.await?));
    }
    let session = run.session;
    let mut highlights = read_ahead_so_far(session);
    let mut unread = ids.to_vec();
    unread.retain(|id| !highlights.contains_key(id));
    let (first, last) = unread.split_at(unread.len().saturating_sub(REQUESTS_AT_ONCE));
    let reading = async {
        highlights.extend(session.highlights(first).await?);
        let (more, records) = tokio::try_join!(session.highlights(last), records)?;
        highlights.extend(more);
        Ok((highlights, records))
    };
    tokio::select! {
        biased;
        () = session.call.cancelled() => Err(Problem::cancelled()),
        read = reading => read,
    }
}

/// The deletion of a link's highlights.
pub(in crate::write) fn highlight_removals(link: LinkId, all: &Highlights) -> Vec<Change> {
    let removal =
        |one: &Highlight| Change::Highlight(Pair::deleted(one.id, HighlightState::of(link, one)));
    all.get(&link).into_iter().flatten().map(removal).collect()
}
