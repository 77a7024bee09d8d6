//! Reading highlights. Linkwarden gives them only link by link, and nothing shows that they changed.
//!
//! So each link's are read once, and after that a few links are read again in every 30 seconds:
//! half of them those most likely to have new ones, and half those that were read longest ago.

use std::sync::Arc;

use futures_util::{StreamExt, stream};
use itertools::Itertools;
use jiff::Timestamp;
use mcp_kit::Call;

use super::coverage::{FRESH, is_recent};
use super::job::{Failure, Tolerance, on_copy};
use crate::api::{Api, ApiError, LinkId, REQUESTS_AT_ONCE};
use crate::store::{HighlightStates, LibraryCopy, StoredHighlight};

/// Those of `wanted`, newest first, to read now: all unread ones, and up to `refreshes` others.
pub(super) fn due(wanted: &[LinkId], states: &HighlightStates, refreshes: usize) -> Vec<LinkId> {
    let now = Timestamp::now();
    let (mut due, mut stale, mut fresh) = (Vec::new(), Vec::new(), 0);
    for &id in wanted {
        match states.get(&id) {
            None => due.push(id),
            Some(state) if is_recent(state.read_at, FRESH, now) => fresh += 1,
            Some(state) => stale.push((id, state)),
        }
    }
    let refreshes = refreshes.saturating_sub(fresh).min(stale.len());
    // People mark what they saved lately, and what they have begun to mark.
    let marked = stale.iter().filter(|(_, state)| state.has_any);
    let likely = marked
        .interleave(&stale)
        .map(|(id, _)| *id)
        .unique()
        .take(refreshes / 2);
    let oldest = stale
        .iter()
        .k_smallest_relaxed_by_key(refreshes, |(_, state)| state.read_at);
    due.extend(
        likely
            .chain(oldest.map(|(id, _)| *id))
            .unique()
            .take(refreshes),
    );
    due
}

/// Reads and stores those that are [`due`].
pub(super) async fn read(
    api: Api,
    copy: Arc<LibraryCopy>,
    wanted: Arc<[LinkId]>,
    refreshes: usize,
    call: Call,
) -> Result<(), Failure> {
    let ids = on_copy(&copy, move |copy| {
        Ok(due(&wanted, &*copy.replica.highlight_states()?, refreshes))
    })
    .await?;
    let (api, copy, total) = (&api, &copy, ids.len());
    let tolerance = &Tolerance::default();
    let readings = stream::iter(ids).map(|id| async move {
        let list = tolerance.read(|| read_one(api, id)).await?;
        on_copy(copy, move |copy| {
            copy.replica.put_highlights(list.as_slice())
        })
        .await
    });
    let (mut readings, mut done) = (readings.buffer_unordered(REQUESTS_AT_ONCE + 1), 0);
    while readings.next().await.transpose()?.is_some() {
        done += 1;
        call.progress(done, Some(total), "Reading the highlights");
    }
    Ok(())
}

async fn read_one(
    api: &Api,
    id: LinkId,
) -> Result<(LinkId, Timestamp, Vec<StoredHighlight>), ApiError> {
    let began = Timestamp::now();
    let in_order = api
        .highlights(id)
        .await?
        .into_iter()
        .sorted_by_key(|h| (h.start_offset, h.id));
    Ok((
        id,
        began,
        in_order
            .map(|h| StoredHighlight {
                text: h.text,
                comment: h.comment,
            })
            .collect(),
    ))
}

#[cfg(test)]
mod tests {
    use jiff::SignedDuration;

    use super::*;
    use crate::store::HighlightState;

    #[test]
    fn a_few_likely_and_a_few_neglected_links_are_read_again() {
        let wanted: Vec<_> = (1..=9).rev().map(LinkId).collect();
        let state = |id: u32, ago| {
            let read_at = Timestamp::now() - SignedDuration::from_secs(ago);
            (
                LinkId(id),
                HighlightState {
                    read_at,
                    has_any: id == 5,
                },
            )
        };
        let mut states: HighlightStates =
            (1..=8).map(|id| state(id, 1_000 - i64::from(id))).collect();
        assert_eq!(due(&wanted, &states, 4), [9, 5, 8, 1, 2].map(LinkId));

        states.extend([9, 5, 8, 1, 2].map(|id| state(id, 1)));
        assert_eq!(due(&wanted, &states, 4), []);
    }
}
